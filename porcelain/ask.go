package porcelain

import (
	"bufio"
	"fmt"
	"strings"

	"viberevert/porcelain/cli"
)

func canAsk(env *cli.Env) bool { return cli.IsTerminal(env.Stdin) && cli.IsTerminal(env.Stderr) }

// ask puts a question on the terminal, and returns the answer in lower case.
func ask(env *cli.Env, question string) (answer string, answered bool) {
	fmt.Fprint(env.Stderr, question)
	line, answered := readAnswer(env)
	return strings.ToLower(strings.TrimSpace(line)), answered
}

// readAnswer reads a line from the terminal. At the end of the input, it ends the question's line itself.
func readAnswer(env *cli.Env) (line string, answered bool) {
	line, err := bufio.NewReader(env.Stdin).ReadString('\n') // a terminal gives one line at a time
	if err != nil {
		fmt.Fprintln(env.Stderr)
	}
	return line, err == nil
}

// confirm asks a question, and takes any answer other than yes for a no.
func confirm(env *cli.Env, question string) bool {
	answer, _ := ask(env, question+" [y/N] ")
	return answer == "y" || answer == "yes"
}

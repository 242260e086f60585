package shell

import (
	"slices"
	"strings"
)

func isSQLClient(program string) bool {
	return listed("psql pgcli mysql mariadb mycli sqlite3 sqlite litecli duckdb sql sqlcmd sqlplus "+
		"clickhouse clickhouse-client cockroach cqlsh snowsql usql bq turso "+
		"wrangler prisma manage.py rails wp mongo mongosh redis-cli valkey-cli", program)
}

func isRedisClient(program string) bool { return listed("redis-cli valkey-cli", program) }

// Statements returns what a database client is told to do, each statement on
// one line, without comments, and with a number in place of each quoted text.
func (c Command) Statements() []string {
	if !isSQLClient(c.Program) || slices.Contains(c.Operands, ":memory:") {
		return nil
	}
	var statements []string
	for _, text := range c.statementTexts() {
		masked, _ := maskStrings(text, pick(strings.HasPrefix(c.Program, "mongo"), "//", "--"), "# ")
		var joined strings.Builder
		for line := range strings.Lines(masked) {
			// A client's own commands, and those of Redis, end with their line.
			line = strings.TrimSpace(line)
			endsWithLine := strings.HasPrefix(line, `\`) || strings.HasPrefix(line, ".") || line == Unknown ||
				strings.EqualFold(line, "go") || isRedisClient(c.Program)
			joined.WriteString(pick(endsWithLine, ";"+line+";", line+" "))
		}
		for _, statement := range splitAtAny(joined.String(), ";") {
			statements = append(statements, strings.Join(strings.Fields(statement), " "))
		}
	}
	return statements
}

// statementTexts returns the input and the arguments that could hold statements.
func (c Command) statementTexts() []string {
	if isRedisClient(c.Program) { // the first word is the command, unless it may stand for options
		words := slices.DeleteFunc(slices.Clone(c.Operands), func(word string) bool { return word == Unknown })
		return []string{c.Input, first(words)}
	}
	texts := append([]string{c.Input}, c.Operands...)
	for _, flag := range c.Flags {
		texts = append(texts, flag.Value)
	}
	return texts
}

package git

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"viberevert/git/disk"
)

// Every hook asks git the same questions, and starting git costs more than all the rest of a step.
// So an answer is kept together with the stat data of the files that it came from, as git's index
// does for content, and git is asked again as soon as one of those files changes.

// AnswersFile is where the answers are kept, in our folder of a git directory. Removing it costs only time.
const AnswersFile = "git-answers"

const (
	maxAnswers = 24
	// answerLifetime bounds the effect of a source that nobody can name, such as a system config that is new.
	answerLifetime = 10 * time.Minute
	// clockLag is how far the clock that stamps files may be behind the system's.
	clockLag = 20 * time.Millisecond
)

// answer is what git said to one question.
type answer struct {
	question string
	output   string
	askedAt  time.Time
	// sources are the paths on which it depends. They need not exist. One that ends in a slash stands for all below it.
	sources []string
	digest  string // of the output, and of the sources' stat data
}

// answers are those of one git directory. It is safe for concurrent use, and a nil one keeps nothing.
type answers struct {
	file string

	mutex   sync.Mutex
	known   []answer // oldest first
	unsaved bool
}

// loadAnswers returns nil on a disk whose stat data proves too little.
func loadAnswers(gitDir string) *answers {
	folder, err := disk.OpenFolder(gitDir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	if !folder.Traits().TimesFolders {
		return nil
	}
	a := &answers{file: filepath.Join(gitDir, "viberevert", AnswersFile)}
	// Another user's file could make us trust a repository that git refuses.
	for line := range strings.Lines(string(disk.ReadOwnFile(a.file))) {
		if known, ok := parseAnswer(line); ok {
			a.known = append(a.known, known)
		}
	}
	return a
}

// ask returns the kept answer to a question if it still holds, and else calls git, which also names the sources.
func (a *answers) ask(question string, git func() (output string, sources []string, err error)) (string, error) {
	question += configEnvironment()
	if known, found := a.find(question); found && known.holds() {
		return known.output, nil
	}
	fresh := answer{question: question, askedAt: time.Now()}
	var err error
	if fresh.output, fresh.sources, err = git(); err == nil && a != nil && len(fresh.sources) > 0 {
		a.learn(fresh)
	}
	return fresh.output, err
}

func (a *answers) find(question string) (_ answer, found bool) {
	if a == nil {
		return answer{}, false
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	at := slices.IndexFunc(a.known, func(known answer) bool { return known.question == question })
	if at < 0 {
		return answer{}, false
	}
	return a.known[at], true
}

// learn keeps an answer, unless a source has changed so lately that git may have read its earlier content.
func (a *answers) learn(fresh answer) {
	var isSettled bool
	if fresh.digest, isSettled = fresh.examine(); !isSettled {
		return
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	others := slices.DeleteFunc(a.known, func(known answer) bool { return known.question == fresh.question })
	a.known, a.unsaved = append(others[max(0, len(others)-maxAnswers+1):], fresh), true
}

func (a answer) holds() bool {
	if age := time.Since(a.askedAt); age < 0 || age > answerLifetime {
		return false
	}
	digest, _ := a.examine()
	return digest == a.digest
}

// examine takes the digest as it is now, and reports whether all sources are safely older than the question.
func (a answer) examine() (digest string, isSettled bool) {
	e := examination{sum: sha256.New(), before: a.askedAt.Add(-clockLag).UnixNano(), isSettled: true}
	fmt.Fprintf(e.sum, "%d %s", len(a.output), a.output)
	for _, source := range a.sources {
		folder, isWhole := strings.CutSuffix(source, "/")
		e.add(folder, isWhole)
	}
	return hex.EncodeToString(e.sum.Sum(nil)), e.isSettled
}

type examination struct {
	sum       hash.Hash
	before    int64
	isSettled bool
}

func (e *examination) add(path string, isWhole bool) {
	stat, _ := disk.StatTarget(path) // zero if it is missing
	if stat.IsFolder() && !isWhole {
		stat = disk.Stat{Inode: stat.Inode, Mode: stat.Mode} // names come and go in it all the time
	}
	fmt.Fprintln(e.sum, path, stat.Size, stat.Modified, stat.Changed, stat.Inode, stat.Mode)
	e.isSettled = e.isSettled && stat.ChangedBefore(e.before)
	if stat.IsFolder() && isWhole {
		entries, _ := os.ReadDir(path) // git cannot read it either
		for _, entry := range entries {
			e.add(path+"/"+entry.Name(), entry.IsDir())
		}
	}
}

// configEnvironment lists the variables that decide which config git reads. Their values may be secret.
func configEnvironment() string {
	variables := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		isGits := strings.HasPrefix(name, "GIT_CONFIG") || strings.HasPrefix(name, "GIT_TEST_")
		return !isGits && !slices.Contains([]string{"HOME", "XDG_CONFIG_HOME", "SUDO_UID"}, name)
	})
	slices.Sort(variables)
	sum := sha256.Sum256([]byte(strings.Join(variables, "\x00")))
	return " " + hex.EncodeToString(sum[:8])
}

// SaveAnswers keeps what git has newly said for later processes. The caller holds our lock.
func (r *Repo) SaveAnswers() {
	a := r.answers
	if a == nil {
		return
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if !a.unsaved {
		return
	}
	var data []byte
	for _, known := range a.known {
		fields := []string{known.question, known.output, known.askedAt.Format(time.RFC3339Nano), known.digest}
		for _, field := range append(fields, known.sources...) {
			data = strconv.AppendQuote(data, field)
		}
		data = append(data, '\n')
	}
	// A line that is cut short fails its digest. A new file, unlike a truncated one, waits for no flush.
	_ = os.Remove(a.file)
	a.unsaved = os.WriteFile(a.file, data, 0o600) != nil
}

func parseAnswer(line string) (_ answer, ok bool) {
	var fields []string
	for quoted, err := strconv.QuotedPrefix(line); err == nil; quoted, err = strconv.QuotedPrefix(line) {
		field, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		fields, line = append(fields, field), line[len(quoted):]
	}
	if len(fields) < 4 {
		return answer{}, false
	}
	askedAt, err := time.Parse(time.RFC3339Nano, fields[2])
	return answer{question: fields[0], output: fields[1], askedAt: askedAt, digest: fields[3], sources: fields[4:]},
		err == nil
}

// askAboutRefs runs a command whose output depends only on HEAD and on the given paths in the common git directory.
func (r *Repo) askAboutRefs(question string, paths []string, args ...string) (string, error) {
	return r.answers.ask(question+" "+r.GitDir, func() (string, []string, error) {
		sources := []string{r.GitDir + "/HEAD", r.GitDir + "/" + reftableList}
		for _, path := range append([]string{"packed-refs", reftableList}, paths...) {
			sources = append(sources, r.CommonDir+"/"+path)
		}
		out, err := r.plumb(args...).Output()
		if ExitedWith(err, 1) { // which is how `-q` says that there is no such ref
			err = nil
		}
		return string(out), sources, err
	})
}

// reftableList is rewritten at each change of a ref in a reftable.
const reftableList = "reftable/tables.list"

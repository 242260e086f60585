package git

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"viberevert/git/disk"
)

// Every hook asks git the same questions, and starting git costs more than all the rest of a step.
// So an answer is kept together with the stat data of the files that it came from, as git's index
// does for content, and git is asked again as soon as one of those files changes.

const (
	maxAnswers = 24
	// answerLifetime bounds the effect of a source that we cannot name, such
	// as a new system config in an unusual place.
	answerLifetime = 10 * time.Minute
	// clockLag is how far the clock that stamps files may be behind the system's.
	clockLag = 20 * time.Millisecond
)

// answer is what git said to one question.
type answer struct {
	question string
	output   string
	askedAt  time.Time
	// sources are the paths on which the output depends. They need not exist.
	// A path that ends in a slash stands for everything below it.
	sources []string
	digest  string // of the output, and of the sources' stat data
}

// answerCache is the cache of one git directory. It is safe for concurrent use, and a nil cache keeps nothing.
type answerCache struct {
	file string

	mutex   sync.Mutex
	known   []answer // oldest first
	unsaved bool
}

// ask returns the cached answer to a question if its sources are unchanged. Otherwise it
// calls git, which returns the output together with its sources.
func (a *answerCache) ask(question string, git func() (output string, sources []string, err error)) (string, error) {
	question += configEnvironment()
	if known, found := a.find(question); found && known.isCurrent() {
		return known.output, nil
	}
	fresh := answer{question: question, askedAt: time.Now()}
	var err error
	fresh.output, fresh.sources, err = git()
	canCache := a != nil && len(fresh.sources) > 0
	if err == nil && canCache {
		a.add(fresh)
	}
	return fresh.output, err
}

func (a *answerCache) find(question string) (_ answer, found bool) {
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

// add caches an answer, unless a source has changed so lately that git may have read its earlier content.
func (a *answerCache) add(fresh answer) {
	var isSettled bool
	if fresh.digest, isSettled = fresh.digestSources(); !isSettled {
		return
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	others := slices.DeleteFunc(a.known, func(known answer) bool { return known.question == fresh.question })
	newest := others[max(0, len(others)-maxAnswers+1):]
	a.known = append(newest, fresh)
	a.unsaved = true
}

func (a answer) isCurrent() bool {
	if age := time.Since(a.askedAt); age < 0 || age > answerLifetime {
		return false
	}
	digest, _ := a.digestSources()
	return digest == a.digest
}

// digestSources computes the digest from the sources as they are now. They are settled if all of
// them were last changed safely before the question was asked.
func (a answer) digestSources() (digest string, isSettled bool) {
	e := sourceDigest{sum: sha256.New(), before: a.askedAt.Add(-clockLag).UnixNano(), isSettled: true}
	fmt.Fprintf(e.sum, "%d %s", len(a.output), a.output)
	for _, source := range a.sources {
		folder, isWhole := strings.CutSuffix(source, "/")
		e.add(folder, isWhole)
	}
	return hex.EncodeToString(e.sum.Sum(nil)), e.isSettled
}

// sourceDigest sums up the stat data of an answer's sources.
type sourceDigest struct {
	sum       hash.Hash
	before    int64
	isSettled bool
}

func (e *sourceDigest) add(path string, isWhole bool) {
	stat, _ := disk.StatTarget(path) // zero if it is missing
	if stat.IsFolder() && !isWhole {
		stat = disk.Stat{Inode: stat.Inode, Mode: stat.Mode} // names come and go in it all the time
	}
	fmt.Fprintln(e.sum, path, stat.Size, stat.Modified, stat.Changed, stat.Inode, stat.Mode)
	e.isSettled = e.isSettled && stat.ChangedBefore(e.before)
	if stat.IsFolder() && isWhole {
		entries, _ := os.ReadDir(path) // a folder that we cannot list, git cannot list either
		for _, entry := range entries {
			e.add(path+"/"+entry.Name(), entry.IsDir())
		}
	}
}

// configEnvironment is a hash of the variables that decide which config git reads. Their values may be secret.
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

package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// maxUntrustedSize bounds how much memory is allocated at once for the size in a header, which may be corrupt.
const maxUntrustedSize = 64 << 20

var errUnreadable = errors.New("git cannot read it")

// CatFile reads objects through `git cat-file`. It is safe for concurrent use.
// Headers and contents have a process each, since one for both would need git 2.36.
type CatFile struct{ headers, contents catProcess }

// catProcess starts at the first question, and again after a corrupt object has ended it.
type catProcess struct {
	repo    *Repo
	folders []string
	option  string

	mutex     sync.Mutex
	process   *exec.Cmd
	questions io.WriteCloser
	answers   *bufio.Reader
}

// ObjectHeader is an object's type, as git spells it, and its size.
type ObjectHeader struct {
	Type string
	Size int64
}

// CatFile prepares to read the objects in some folders, of which the first must exist. It ends with Close.
func (r *Repo) CatFile(folders []string) *CatFile {
	return &CatFile{
		headers:  catProcess{repo: r, folders: folders, option: "--batch-check"},
		contents: catProcess{repo: r, folders: folders, option: "--batch"},
	}
}

// Header reads an object's header.
func (c *CatFile) Header(id ID) (ObjectHeader, error) {
	c.headers.mutex.Lock()
	defer c.headers.mutex.Unlock()
	return c.headers.ask(id)
}

// Read reads an object, and does not check it against its id.
func (c *CatFile) Read(id ID) (ObjectHeader, []byte, error) { return c.contents.read(id) }

// Close ends the processes.
func (c *CatFile) Close() {
	c.headers.close()
	c.contents.close()
}

func (c *catProcess) read(id ID) (ObjectHeader, []byte, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	header, err := c.ask(id)
	if err != nil {
		return header, nil, err
	}
	// A line break follows the content.
	var data []byte
	for left := header.Size + 1; left > 0; left -= maxUntrustedSize {
		start := len(data)
		data = append(data, make([]byte, min(left, maxUntrustedSize))...)
		if !c.readAnswer(data[start:]) {
			c.stop()
			return header, nil, errUnreadable
		}
	}
	return header, data[:header.Size], nil
}

func (c *catProcess) readAnswer(into []byte) bool {
	_, err := io.ReadFull(c.answers, into)
	return err == nil
}

func (c *catProcess) ask(id ID) (ObjectHeader, error) {
	if err := c.start(); err != nil {
		return ObjectHeader{}, fmt.Errorf("run git cat-file: %w", err)
	}
	_, _ = fmt.Fprintln(c.questions, id) // if git has ended, no answer comes
	line, _ := c.answers.ReadString('\n')
	if fields := strings.Fields(line); len(fields) == 3 && fields[0] == id.String() {
		if size, err := strconv.ParseUint(fields[2], 10, 62); err == nil {
			return ObjectHeader{Type: fields[1], Size: int64(size)}, nil
		}
	}
	// Git remembers an object as bad, even after it has been stored again.
	c.stop()
	return ObjectHeader{}, errUnreadable
}

func (c *catProcess) start() error {
	if c.process != nil {
		return nil
	}
	process := c.repo.plumb("cat-file", c.option).Env("GIT_NO_REPLACE_OBJECTS=1",
		"GIT_OBJECT_DIRECTORY="+c.folders[0], alternatesVariable+"="+joinAlternates(c.folders[1:], ":")).process
	questions, inErr := process.StdinPipe()
	answers, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		return err
	}
	c.process, c.questions, c.answers = process, questions, bufio.NewReaderSize(answers, 64<<10)
	return nil
}

func (c *catProcess) stop() {
	if c.process != nil {
		_ = c.process.Process.Kill() // cat-file holds no lock
		_ = c.process.Wait()
		c.process = nil
	}
}

func (c *catProcess) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.stop()
}

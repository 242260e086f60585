package shellpty

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// bridge joins the user's terminal to a new one of the same size and settings.
type bridge struct {
	inner *os.File      // Bash's terminal
	lost  chan struct{} // receives when the user's terminal is gone
	// undo lists what close does, last first.
	undo []func()
}

func openBridge(keyboard *os.File, screen io.Writer) (*bridge, error) {
	master, inner, err := pty.Open()
	if err != nil {
		return nil, err
	}
	b := &bridge{inner: inner, lost: make(chan struct{}, 2)}
	b.onClose(func() { _, _ = inner.Close(), master.Close() })
	b.followSize(keyboard, master)
	if err = b.makeRaw(keyboard); err == nil {
		err = b.relay(keyboard, screen, master)
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *bridge) onClose(undo func()) { b.undo = append(b.undo, undo) }

func (b *bridge) close() {
	for _, undo := range slices.Backward(b.undo) {
		undo()
	}
}

func (b *bridge) followSize(keyboard, master *os.File) {
	resized, done := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(resized, syscall.SIGWINCH)
	_ = pty.InheritSize(keyboard, master) // a terminal need not know its size
	go func() {
		for range resized {
			_ = pty.InheritSize(keyboard, master)
		}
		close(done)
	}()
	b.onClose(func() {
		signal.Stop(resized)
		close(resized)
		<-done
	})
}

// makeRaw leaves echo, line editing and signal keys to the inner terminal.
func (b *bridge) makeRaw(keyboard *os.File) error {
	settings, err := term.MakeRaw(int(keyboard.Fd()))
	if err != nil {
		return err
	}
	b.onClose(func() { _ = term.Restore(int(keyboard.Fd()), settings) }) // it fails if the terminal is gone
	return term.Restore(int(b.inner.Fd()), settings)
}

func (b *bridge) relay(keyboard *os.File, screen io.Writer, master *os.File) error {
	stopped, stop, err := os.Pipe()
	if err != nil {
		return err
	}
	// After the stop, this much output is still shown. It is more than a terminal buffers, and finite, so
	// that a job that outlives Bash cannot keep us here.
	const lastOutput = 256 << 10
	shown := make(chan struct{})
	go b.pump(master, keyboard, stopped, 0)
	go func() {
		b.pump(screen, master, stopped, lastOutput)
		close(shown)
	}()
	b.onClose(func() {
		_ = stop.Close()
		<-shown
		_ = stopped.Close()
	})
	return nil
}

// pump copies until stopped becomes readable. After that it copies only what is already waiting, up to
// allowance bytes.
func (b *bridge) pump(to io.Writer, from, stopped *os.File, allowance int) {
	source, stop := int(from.Fd()), int(stopped.Fd())
	buffer := make([]byte, 32<<10)
	for {
		var ready unix.FdSet
		ready.Set(source)
		ready.Set(stop)
		_, err := unix.Select(max(source, stop)+1, &ready, nil, nil, nil) // poll does not take terminals on macOS
		if errors.Is(err, unix.EINTR) {
			continue
		}
		mayDrain := allowance > 0 && ready.IsSet(source)
		mustStop := ready.IsSet(stop) && !mayDrain
		if err != nil || mustStop {
			return
		}
		count, err := from.Read(buffer)
		if err == nil {
			_, err = to.Write(buffer[:count])
		}
		if err != nil {
			b.lost <- struct{}{}
			return
		}
		if ready.IsSet(stop) {
			allowance -= count
		}
	}
}

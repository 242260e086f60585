package resident

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// The sockets have abstract names, which leave no file behind. Package net would slow the gate's start.

func open(name string, use func(socket int, address unix.Sockaddr) error) (*os.File, error) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	address := &unix.SockaddrUnix{Name: "@" + name}
	if err := errors.Join(use(socket, address), unix.SetNonblock(socket, false)); err != nil {
		_ = unix.Close(socket)
		return nil, err
	}
	return os.NewFile(uintptr(socket), name), nil
}

func connect(name string) (*os.File, error) {
	return open(name, func(socket int, address unix.Sockaddr) error {
		if err := unix.Connect(socket, address); err != nil {
			return err
		}
		return requireOwnUser(socket)
	})
}

func listen(name string) (*os.File, error) {
	const backlog = 16
	return open(name, func(socket int, address unix.Sockaddr) error {
		if err := unix.Bind(socket, address); err != nil {
			return err
		}
		return unix.Listen(socket, backlog)
	})
}

// accept returns a connection that takes deadlines.
func accept(listener *os.File) (*os.File, error) {
	socket, _, err := unix.Accept4(int(listener.Fd()), unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK)
	if err != nil {
		return nil, err
	}
	if err := requireOwnUser(socket); err != nil {
		_ = unix.Close(socket)
		return nil, err
	}
	return os.NewFile(uintptr(socket), "gate"), nil
}

// requireOwnUser stands in for the permissions that an abstract name lacks.
func requireOwnUser(socket int) error {
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err == nil && int(peer.Uid) != os.Geteuid() {
		return unix.EACCES
	}
	return err
}

func isReadable(socket *os.File, patience time.Duration) bool {
	for deadline := time.Now().Add(patience); ; {
		wanted := []unix.PollFd{{Fd: int32(socket.Fd()), Events: unix.POLLIN}}
		ready, err := unix.Poll(wanted, int(max(0, time.Until(deadline).Milliseconds())))
		if !errors.Is(err, unix.EINTR) {
			return err == nil && ready > 0
		}
	}
}

// dropInherited closes the descriptors that the hook has inherited from the agent, which may be waiting
// for them to close. Those in keep stay open, and are not passed on to git.
func dropInherited(keep ...int) {
	entries, _ := os.ReadDir("/proc/self/fd") // without the list, they stay open
	for _, entry := range entries {
		descriptor, _ := strconv.Atoi(entry.Name())
		flags, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFD, 0)
		isInherited := err == nil && flags&unix.FD_CLOEXEC == 0
		if slices.Contains(keep, descriptor) {
			unix.CloseOnExec(descriptor)
		} else if isInherited && descriptor > unix.Stderr {
			_ = unix.Close(descriptor)
		}
	}
}

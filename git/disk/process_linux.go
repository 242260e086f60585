package disk

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Processes lists those that can be seen and whose program has a wanted name.
func Processes(wanted func(program string) bool) (processes []Process, err error) {
	err = eachProcess(func(proc int, pid string) {
		if wanted(programName(proc, pid)) {
			processes = append(processes, describeProcess("/proc/"+pid))
		}
	})
	return processes, err
}

// eachProcess visits all processes but the kernel's own. proc is the open folder /proc.
func eachProcess(visit func(proc int, pid string)) error {
	proc, err := os.Open("/proc")
	if err != nil {
		return err
	}
	defer proc.Close()
	names, err := proc.Readdirnames(0)
	folder := int(proc.Fd())
	ofKernel := kernelThreads(folder)
	for _, pid := range names {
		isProcess := pid[0] >= '0' && pid[0] <= '9'
		if isProcess && !ofKernel[pid] {
			visit(folder, pid)
		}
	}
	return err
}

// eachOpenFile visits the descriptors of all processes that the user may inspect, each with the path of its file.
// A machine has thousands, so it makes as few system calls as can be.
func eachOpenFile(visit func(pid, descriptor, file string)) {
	listing, file := make([]byte, 32<<10), make([]byte, unix.PathMax)
	// Without /proc, no process can be seen.
	_ = eachProcess(func(proc int, pid string) {
		folder, err := unix.Openat(proc, pid+"/fd", unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return
		}
		defer unix.Close(folder)
		for {
			size, _ := unix.ReadDirent(folder, listing) // the process may have ended
			if size <= 0 {
				return
			}
			_, _, descriptors := unix.ParseDirent(listing[:size], -1, nil)
			for _, descriptor := range descriptors {
				if length, err := unix.Readlinkat(folder, descriptor, file); err == nil {
					visit(pid, descriptor, string(file[:length]))
				}
			}
		}
	})
}

// kernelThreads lists the kernel's own threads, which are most of a machine's
// processes, from a single file. A container sees none.
func kernelThreads(proc int) map[string]bool {
	if programName(proc, "2") != "kthreadd" {
		return nil
	}
	children, _ := os.ReadFile("/proc/2/task/2/children") // without it, each is looked at
	threads := map[string]bool{}
	for pid := range strings.FieldsSeq(string(children)) {
		threads[pid] = true
	}
	return threads
}

func describeProcess(entry string) Process {
	arguments, _ := os.ReadFile(entry + "/cmdline") // it may have ended
	process := Process{Arguments: strings.Split(string(arguments), "\x00")}
	if environment, err := os.ReadFile(entry + "/environ"); err == nil {
		process.Folder, process.Environment = entry+"/cwd", strings.Split(string(environment), "\x00")
	}
	return process
}

// programName runs for each process of the machine, so it makes as few system calls as can be.
func programName(proc int, pid string) string {
	file, err := unix.Openat(proc, pid+"/comm", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(file)
	var name [16]byte
	size, _ := unix.Read(file, name[:]) // it may have ended
	return strings.TrimSuffix(string(name[:max(size, 0)]), "\n")
}

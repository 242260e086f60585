package disk

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Processes lists those that can be seen and whose program has a wanted name.
func Processes(wanted func(program string) bool) (processes []Process, err error) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer proc.Close()
	names, err := proc.Readdirnames(0)
	folder := int(proc.Fd())
	ofKernel := kernelThreads(folder)
	for _, pid := range names {
		isProcess := pid[0] >= '0' && pid[0] <= '9'
		if isProcess && !ofKernel[pid] && wanted(programName(folder, pid)) {
			processes = append(processes, describeProcess("/proc/"+pid))
		}
	}
	return processes, err
}

// kernelThreads are most of a machine's processes, and one file lists them. A container sees none.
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

package disk

import (
	"strings"

	"golang.org/x/sys/unix"
)

// Processes lists those that can be seen and whose program has a wanted name.
// Their arguments run on into their environment.
func Processes(wanted func(program string) bool) (processes []Process, err error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		if process := &all[i].Proc; wanted(unix.ByteSliceToString(process.P_comm[:])) {
			line, _ := unix.SysctlRaw("kern.procargs2", int(process.P_pid)) // it may have ended
			processes = append(processes, Process{Arguments: strings.Split(string(line), "\x00")})
		}
	}
	return processes, err
}

package scan

import (
	"cmp"
	"slices"
	"sync"
)

// queue hands folders to a fixed set of workers. A goroutine for each folder
// would leave the cores idle, since waking one takes as long as a small folder.
type queue struct {
	mutex   sync.Mutex
	more    sync.Cond
	waiting []*folder
	busy    int
	err     error
}

// visitAll visits a folder, and then the children that each visit has found.
func visitAll(root *folder, visit func(*folder) error) error {
	q := &queue{waiting: []*folder{root}}
	q.more.L = &q.mutex
	var workers sync.WaitGroup
	for range workerCount() - 1 {
		workers.Go(func() { q.work(visit) })
	}
	q.work(visit)
	workers.Wait()
	return q.err
}

func (q *queue) work(visit func(*folder) error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	hasWork := func() bool { return len(q.waiting) > 0 || q.busy > 0 }
	for q.err == nil && hasWork() {
		if len(q.waiting) == 0 {
			q.more.Wait()
			continue
		}
		f := q.waiting[len(q.waiting)-1]
		q.waiting = q.waiting[:len(q.waiting)-1]
		q.busy++
		q.mutex.Unlock()
		err := visit(f)
		q.mutex.Lock()
		// Backwards, so that they are taken in the order in which a checkout made them.
		for _, child := range slices.Backward(f.children) {
			q.waiting = append(q.waiting, child)
		}
		q.err = cmp.Or(q.err, err)
		q.busy--
		q.more.Broadcast()
	}
}

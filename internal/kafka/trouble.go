package kafka

import "sync"

// troubleBoard merges the failures of all of a client's operations into one state: one that still lasts, or none.
// It notifies from a goroutine of its own, in order, so that the listener runs under none of this package's locks.
type troubleBoard struct {
	notify func(error) // may be nil

	mu        sync.Mutex
	failing   map[*streak]error
	shown     *streak // the one of failing that the listener was last told about
	unsent    []error
	notifying bool
}

func (b *troubleBoard) post(s *streak, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Network errors differ in their local port each time, so only a change of kind is news.
	news := b.shown == nil || b.shown == s && isLinkError(b.failing[s]) != isLinkError(err)
	b.failing[s] = err
	if news {
		b.showLocked(s)
	}
}

func (b *troubleBoard) withdraw(s *streak) {
	b.mu.Lock()
	defer b.mu.Unlock()
	text := b.failing[s].Error()
	delete(b.failing, s)
	if b.shown != s {
		return
	}
	var next *streak
	for other, err := range b.failing {
		if next = other; err.Error() == text {
			b.shown = other
			return
		}
	}
	b.showLocked(next)
}

// showLocked tells the listener of a streak's failure, or with nil that nothing is failing.
func (b *troubleBoard) showLocked(s *streak) {
	b.shown = s
	if b.notify == nil {
		return
	}
	b.unsent = append(b.unsent, b.failing[s])
	if !b.notifying {
		b.notifying = true
		go b.deliver()
	}
}

func (b *troubleBoard) deliver() {
	for {
		b.mu.Lock()
		news := b.unsent
		b.unsent, b.notifying = nil, len(news) > 0
		b.mu.Unlock()
		if len(news) == 0 {
			return
		}
		for _, err := range news {
			b.notify(err)
		}
	}
}

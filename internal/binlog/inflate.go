package binlog

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// expectEnd also has a decompressor verify its checksum.
func expectEnd(r io.Reader, scratch []byte) error {
	switch n, err := io.ReadFull(r, scratch[:1]); {
	case n > 0:
		return errors.New("it is longer than its header says")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func inflationError(e *Event, err error) error {
	if err == nil || errors.Is(err, io.ErrClosedPipe) {
		return err
	}
	return fmt.Errorf("%w: the compressed event at %s cannot be inflated: %w; %s", ErrDamaged, e.Place(), err, checkTheFile)
}

// inflate gives a body of head and the next size bytes of r. A small one is part of the present page, which it may turn once.
func (s *Stream) inflate(head []byte, r io.Reader, size int) (body []byte, lasting bool, err error) {
	size += len(head)
	if size+headerSize > pageSize {
		body, err = readGrowing(head, r, size)
		return body, true, err
	}
	// Counting headers bounds the number of a page's events too.
	if len(s.page.inflated)+headerSize+size > pageSize {
		if err := s.turnPage(); err != nil {
			return nil, false, err
		}
	}
	p := s.page
	if p.inflated == nil {
		p.inflated = make([]byte, 0, pageSize)
	}
	p.inflated = p.inflated[:len(p.inflated)+headerSize+size]
	body = slices.Clip(p.inflated[len(p.inflated)-size:])
	_, err = io.ReadFull(r, body[copy(body, head):])
	return body, false, err
}

// readGrowing believes a size only as far as bytes keep coming.
func readGrowing(head []byte, r io.Reader, size int) ([]byte, error) {
	const growth = 16
	body := head
	for len(body) < size {
		next := size
		for next/growth > max(len(body), pageSize) {
			next /= growth
		}
		grown := make([]byte, next)
		if _, err := io.ReadFull(r, grown[copy(grown, body):]); err != nil {
			return nil, err
		}
		body = grown
	}
	return body, nil
}

// addInflated makes a large event use up the pages that it would have filled, which holds the reader back until it is taken.
func (s *Stream) addInflated(e Event) error {
	s.add(e)
	if !e.Lasting {
		return nil
	}
	for range min(1+len(e.Body)/pageSize, pageCount) {
		if err := s.turnPage(); err != nil {
			return err
		}
	}
	return nil
}

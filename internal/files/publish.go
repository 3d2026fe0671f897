package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Publish writes a new file whole or not at all, and makes its folder. It never replaces a file, not even one that appears meanwhile.
func (p Path) Publish(content []byte) error {
	return p.withDraft(content, func(draft Path) error {
		// A rename replaces what it finds, so the name is first taken by a creation, which does not.
		placeholder, err := p.system.create(p.name, Shared)
		if errors.Is(err, fs.ErrExist) {
			return p.taken()
		} else if err != nil {
			return p.failed("write", err)
		}
		if err = p.failed("write", placeholder.Close()); err == nil {
			err = draft.MoveTo(p)
		}
		if err != nil {
			_ = p.Remove() // the first failure is the one to report
			return err
		}
		return p.Folder().Sync()
	})
}

// Rehearse fails as Publish would with such content, but leaves only the folder.
func (p Path) Rehearse(content []byte) error {
	return p.withDraft(content, func(Path) error { return nil })
}

// withDraft has the content in a hidden file beside p, for as long as use runs.
func (p Path) withDraft(content []byte, use func(draft Path) error) error {
	if strings.HasSuffix(p.name, "/") {
		return fmt.Errorf("%s names a folder; add the file's name", p)
	}
	if exists, err := p.Exists(); err != nil || exists {
		return cmp.Or(err, p.taken())
	}
	if err := p.Folder().MakeFolder(); err != nil {
		return err
	}
	draft := p.Folder().Join(".binwire-" + rand.Text())
	defer func() { _ = draft.Remove() }()
	file, err := p.system.create(draft.name, Shared)
	if err == nil {
		err = writeAndClose(file, content)
	}
	if err == nil {
		err = p.system.sync(draft.name)
	}
	if err != nil {
		return p.failed("write", err)
	}
	return use(draft)
}

func (p Path) taken() error {
	return failure{fmt.Sprintf("%s exists, and is never overwritten; give another name", p), fs.ErrExist}
}

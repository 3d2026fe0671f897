package rolling

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/files"
	"github.com/binwire/binwire/offsets"
)

// A mark is an empty file whose name has an output's id, and the next number as of a roll that was stored.
// It shows a state that is another folder's, or an old copy, from which lines would be lost or repeated.
const (
	markPrefix = "mark-"
	markForm   = markPrefix + "%d-%s"
)

// Recover brings the folder to where it was meant to be when an output was stored, which is nil at a first start.
func (w *Writer) Recover(stored *offsets.Output) error {
	w.parts, w.waiting, w.buffer, w.mark = nil, nil, w.buffer[:0], ""
	clear(w.open)
	if w.output = (offsets.Output{ID: rand.Text(), Next: 1}); stored != nil {
		w.output = *stored
	}
	names, err := w.lock.Folder.List()
	if err != nil {
		return err
	}
	if err := w.checkMark(names); err != nil {
		return err
	}
	left := map[string]bool{}
	for _, name := range names {
		if strings.HasSuffix(name, unfinishedSuffix) {
			left[name] = true
		}
	}
	var due []offsets.OutputFile
	for _, file := range w.output.Files {
		if name := unfinishedName(file.Number); left[name] {
			due = append(due, file)
			delete(left, name)
		}
	}
	err = inParallel(slices.Collect(maps.Keys(left)), func(name string) error { return w.lock.Folder.Join(name).Remove() })
	if err != nil || stored == nil { // a mark must not name an id that has not been stored
		return err
	}
	return w.finish(due)
}

func (w *Writer) checkMark(names []string) error {
	i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, markPrefix) })
	if i < 0 {
		// A crash may have come between the first roll and its mark, and then no file has been finished.
		if w.output.Next > 1 && !slices.Contains(names, unfinishedName(1)) {
			return fmt.Errorf("the state belongs to another folder than %s, or that has lost its %s; "+
				"give the folder that it was used with, or a new state file to start afresh", w.root, WorkFolder)
		}
		return nil
	}
	w.mark = names[i]
	var marked offsets.Output
	switch _, err := fmt.Sscanf(w.mark, markForm, &marked.Next, &marked.ID); {
	case err != nil || marked.ID != w.output.ID:
		return fmt.Errorf("%s was written with another state file, so changes would be repeated in it; give that state file, or a new folder", w.root)
	case marked.Next > w.output.Next:
		return fmt.Errorf("%s has files from after the state's position, so the state is cut or an old copy, and changes would be repeated; "+
			"give the latest state file, or a new folder and a new state file", w.root)
	}
	return nil
}

func (w *Writer) moveMark() (err error) {
	name := fmt.Sprintf(markForm, w.output.Next, w.output.ID)
	switch mark := w.lock.Folder.Join(name); w.mark {
	case name:
		return nil
	case "":
		if err = mark.Create(files.Shared); err == nil {
			err = w.lock.Folder.Sync()
		}
	default:
		err = w.lock.Folder.Join(w.mark).MoveTo(mark)
	}
	w.mark = name
	return err
}

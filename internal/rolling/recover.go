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
// It moves before any file of that roll does. It shows a state that is another folder's, and an old copy of either,
// with which lines would be lost or repeated.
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
	left := map[string]bool{}
	for _, name := range names {
		if strings.HasSuffix(name, unfinishedSuffix) {
			left[name] = true
		} else if strings.HasPrefix(name, markPrefix) {
			w.mark = name
		}
	}
	var due []offsets.OutputFile
	for _, file := range w.output.Files {
		if name := unfinishedName(file.Number); left[name] {
			due = append(due, file)
			delete(left, name)
		}
	}
	if err := w.checkMark(len(due)); err != nil {
		return err
	}
	err = inParallel(slices.Collect(maps.Keys(left)), func(name string) error { return w.lock.Folder.Join(name).Remove() })
	if err != nil || stored == nil { // a mark must not name an id that has not been stored
		return err
	}
	return w.finish(due)
}

// checkMark takes the number of the stored roll's files that are still unfinished.
func (w *Writer) checkMark(due int) error {
	marked := offsets.Output{ID: w.output.ID, Next: 1}
	var err error
	if w.mark != "" {
		_, err = fmt.Sscanf(w.mark, markForm, &marked.Next, &marked.ID)
	}
	switch {
	case err != nil || marked.ID != w.output.ID:
		return fmt.Errorf("%s was written with another state file, so changes would be repeated in it; give that state file, or a new folder", w.root)
	case marked.Next > w.output.Next:
		return fmt.Errorf("%s has files from after the state's position, so the state is cut or an old copy, and changes would be repeated; "+
			"give the latest state file, or a new folder and a new state file", w.root)
	case marked.Next+uint64(due) < w.output.Next:
		return fmt.Errorf("the state belongs to another folder than %s, or that is an old copy or has lost files of its %s, so changes would be missing from it; "+
			"give the folder that the state was used with, or a new folder and a new state file", w.root, WorkFolder)
	}
	return nil
}

func (w *Writer) moveMark() (err error) {
	name := fmt.Sprintf(markForm, w.output.Next, w.output.ID)
	switch mark := w.lock.Folder.Join(name); w.mark {
	case name:
		return nil
	case "":
		err = mark.Create(files.Shared)
	default:
		err = w.lock.Folder.Join(w.mark).MoveTo(mark)
	}
	if err != nil {
		return err
	}
	w.mark = name
	return w.lock.Folder.Sync()
}

package rolling

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/binwire/binwire/internal/files"
	"github.com/binwire/binwire/schemas"
)

// metadataFolder takes the records of no table. No database's folder has this name.
const metadataFolder = "@metadata"

// plainName is one that no file system folds, and that no tool hides or takes for an option.
var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)

// folderName gives a database or a table a folder of its own on any file system. Any but a plain name is reduced to
// its letters and digits, and followed by a hash, which keeps it apart from its look-alikes.
func folderName(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	legible := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, name)
	hash := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.64s@%x", strings.TrimLeft(legible, "_"), hash[:6])
}

func (w *Writer) folderOf(table schemas.TableID) files.Path {
	if table == (schemas.TableID{}) {
		return w.root.Join(metadataFolder)
	}
	return w.root.Join(folderName(table.Database), folderName(table.Name))
}

const unfinishedSuffix = ".unfinished"

// finishedName sorts as the numbers do.
func finishedName(number uint64) string { return fmt.Sprintf("%012d.jsonl", number) }

func unfinishedName(number uint64) string { return fmt.Sprintf("%012d%s", number, unfinishedSuffix) }

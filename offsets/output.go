package offsets

import "github.com/binwire/binwire/schemas"

// Output is a checkpoint's account of the folder of files that holds the changes before it.
type Output struct {
	// ID tells the folder from others.
	ID string `json:"id"`
	// Next is the number of the first file after the checkpoint.
	Next uint64 `json:"next"`
	// Files were completed for this checkpoint. A crash may have kept them from getting their final names.
	Files []OutputFile `json:"files,omitempty"`
}

// OutputFile is one file of one table's changes. Records that belong to no table have the zero TableID.
type OutputFile struct {
	Table  schemas.TableID `json:"table"`
	Number uint64          `json:"number"`
}

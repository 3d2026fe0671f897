package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/magiconair/properties"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes limits a file or a request that holds a config. Kafka's default limit for the record
// that stores it is the same.
const MaxBytes = 1 << 20

// ReadWorker reads and parses a worker's properties file.
func ReadWorker(path string) (*Worker, error) { return readWorker(path, ParseWorker) }

func readWorker(path string, parse func(map[string]string) (*Worker, error)) (*Worker, error) {
	return readFile(path, func(text []byte) (*Worker, error) {
		if isJSON(text) {
			return nil, errors.New("this is JSON; the worker's properties file comes first, and connector files after it")
		}
		given, lines, err := decodePropertiesWithLines(text)
		if err != nil {
			return nil, err
		}
		worker, err := parse(given)
		return worker, lines.Locate(err)
	})
}

// ReadConnector reads a connector's file: Java properties, Connect's {"name", "config"} or a flat
// JSON object. It does not validate the properties.
func ReadConnector(path string) (Definition, error) { return readFile(path, decodeConnector) }

// DecodeConnector is ReadConnector for a file's content.
func DecodeConnector(content io.Reader) (Definition, error) {
	text, err := ReadText(content)
	if err != nil {
		return Definition{}, err
	}
	return decodeConnector(text)
}

func decodeConnector(text []byte) (Definition, error) {
	if isJSON(text) {
		definition, err := decodeConnectorJSON(text)
		definition.Lines, definition.FromJSON = jsonLines(text), true
		return definition, definition.Lines.Locate(err)
	}
	given, lines, err := decodePropertiesWithLines(text)
	if err != nil {
		return Definition{}, err
	}
	if len(given) == 0 {
		return Definition{}, errors.New("it is empty; write the connector as JSON or as properties")
	}
	definition, err := Define(given["name"], given)
	definition.Lines = lines
	return definition, err
}

func readFile[T any](path string, decode func(text []byte) (T, error)) (decoded T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return decoded, err
	}
	defer func() { _ = file.Close() }()
	text, err := ReadText(file)
	if err == nil {
		decoded, err = decode(text)
	}
	if err != nil {
		return decoded, fmt.Errorf("%s: %w", path, err)
	}
	return decoded, nil
}

// ErrTooLarge is the error for a config of more than MaxBytes.
var ErrTooLarge = fmt.Errorf("it is over the limit of %d bytes for a config", MaxBytes)

// ReadText reads up to MaxBytes of UTF-8, or of UTF-16 that starts with a byte order mark.
func ReadText(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(r, 2*MaxBytes+4), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxBytes {
		return nil, ErrTooLarge
	}
	if i := bytes.IndexFunc(text, func(r rune) bool { return r == 0 || r == utf8.RuneError }); i >= 0 {
		return nil, fmt.Errorf("line %d is not UTF-8 text; save it as UTF-8", lineAt(text, i))
	}
	return text, nil
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:offset], []byte("\n"))
}

func isJSON(text []byte) bool {
	return bytes.IndexAny(bytes.TrimSpace(text), "{[") == 0
}

func decodeProperties(text []byte) (map[string]string, error) {
	given, _, err := decodePropertiesWithLines(text)
	return given, err
}

func decodePropertiesWithLines(text []byte) (map[string]string, Lines, error) {
	// The library continues a line only at a bare \n, and needs one after the last key.
	plain := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)) + "\n"
	lines, err := propertyLines(plain)
	if err != nil {
		return nil, nil, err
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	loaded, err := loader.LoadBytes([]byte(plain))
	if err != nil {
		return nil, nil, fmt.Errorf("%w; write a backslash as \\\\", err)
	}
	for _, key := range loaded.Keys() {
		switch value, _ := loaded.Get(key); {
		case strings.HasPrefix(key, "{"):
			err = keyErrorf(key, "it holds JSON after other text; JSON has no comments, so remove all that precedes the {")
		// The library turns each half of an escaped surrogate pair into U+FFFD, which ReadText lets no text hold.
		case strings.ContainsRune(value, utf8.RuneError):
			err = keyErrorf(key, "%s holds an escaped surrogate, such as \\uD83C; write the character itself, in UTF-8", shownKey(key))
		}
		if err != nil {
			return nil, nil, lines.Locate(err)
		}
	}
	return loaded.Map(), lines, nil
}

// ReadProperties reads a file of Java properties, and validates none of them.
func ReadProperties(path string) (map[string]string, error) { return readFile(path, decodeProperties) }

package ddl

// bytePairs tells the characters of two bytes in a character set whose second bytes include
// the backslash and the backtick. A nil one stands for all other character sets.
type bytePairs struct{ leads, trails func(byte) bool }

var (
	sjisPairs = bytePairs{
		leads:  func(b byte) bool { return 0x81 <= b && b <= 0x9F || 0xE0 <= b && b <= 0xFC },
		trails: func(b byte) bool { return 0x40 <= b && b <= 0xFC && b != 0x7F },
	}
	gbkPairs = bytePairs{
		leads:  func(b byte) bool { return 0x81 <= b && b <= 0xFE },
		trails: func(b byte) bool { return 0x40 <= b && b <= 0xFE && b != 0x7F },
	}
	big5Pairs = bytePairs{
		leads:  func(b byte) bool { return 0xA1 <= b && b <= 0xF9 },
		trails: func(b byte) bool { return 0x40 <= b && b <= 0x7E || 0xA1 <= b && b <= 0xFE },
	}
)

func pairsOf(charsetName string) *bytePairs {
	switch charsetName {
	case "sjis", "cp932":
		return &sjisPairs
	case "gbk", "gb18030": // The even bytes of a character of four are digits, which do no harm.
		return &gbkPairs
	case "big5":
		return &big5Pairs
	}
	return nil
}

// size is 2 if s begins with a pair, and otherwise 1.
func (p *bytePairs) size(s string) int {
	if p != nil && len(s) > 1 && p.leads(s[0]) && p.trails(s[1]) {
		return 2
	}
	return 1
}

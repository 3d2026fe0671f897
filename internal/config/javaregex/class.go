package javaregex

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

// The functions of this file give expressions that match exactly one character.

func not(class string) string { return "(?:(?!" + class + ")" + anyCharacter + ")" }

// class reads what follows a [. It is an intersection of unions.
func (p *parser) class() string {
	defer p.nest()()
	negated := strings.HasPrefix(p.rest, "^") && p.take("^")
	var unions []string
	for first := true; first || p.take("&&"); first = false {
		if union := p.union(first); union != "" {
			unions = append(unions, union)
		}
	}
	if !p.take("]") || unions == nil {
		p.fail(`a [ is not closed, or holds nothing; write \[ for the character`)
		return ""
	}
	class := unions[0]
	if len(unions) > 1 {
		class = "(?:(?=" + strings.Join(unions[1:], ")(?=") + ")" + class + ")"
	}
	if negated {
		return not(class)
	}
	return class
}

// union takes a ] literally if it comes first in its class.
func (p *parser) union(first bool) string {
	var members []string
	for ; !p.next("&&") && p.rest != "" && (first || !p.next("]")); first = false {
		members = append(members, p.member())
	}
	if members == nil {
		return ""
	}
	// Atomic, or a character that is in two members would double the work of backtracking.
	return "(?>" + strings.Join(members, "|") + ")"
}

func (p *parser) member() string {
	if p.take("[") {
		return p.class()
	}
	if class, found := p.namedClass(); found {
		return class
	}
	low := p.character()
	if p.next("-]", "-[") || !p.take("-") {
		return p.span(low, low)
	}
	high := p.character()
	if high < low {
		p.fail(`the range %c-%c runs backwards; write \- for a hyphen`, low, high)
	}
	return p.span(low, high)
}

// span matches the characters from low to high, in the cases that the flags allow.
func (p *parser) span(low, high rune) string {
	members := spell(low) + "-" + spell(high)
	switch {
	case !p.has(CaseInsensitive):
	case p.has(UnicodeCase):
		return "(?i:[" + members + "])"
	default:
		for _, a := range "aA" {
			const caseBit = 'a' ^ 'A'
			if from, to := max(low, a), min(high, a+'z'-'a'); from <= to {
				members += spell(from^caseBit) + "-" + spell(to^caseBit)
			}
		}
	}
	return "[" + members + "]"
}

const (
	horizontalSpace = ` \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000`
	verticalSpace   = `\n-\r\x85\u2028\u2029`
	alphabetic      = `\p{L}\p{Nl}\p{Other_Alphabetic}`
	cased           = `\p{Lu}\p{Ll}\p{Lt}`
	graphic         = `\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}\p{Co}`
)

// posixClasses gives each class's members in ASCII, and under UnicodeClasses.
var posixClasses = map[string][2]string{
	"Lower":  {`a-z`, `\p{Ll}\p{Other_Lowercase}`},
	"Upper":  {`A-Z`, `\p{Lu}\p{Other_Uppercase}`},
	"Cased":  {`a-zA-Z`, cased + `\p{Other_Lowercase}\p{Other_Uppercase}`},
	"Alpha":  {`a-zA-Z`, alphabetic},
	"Digit":  {`0-9`, `\p{Nd}`},
	"Alnum":  {`a-zA-Z0-9`, alphabetic + `\p{Nd}`},
	"Word":   {`a-zA-Z0-9_`, alphabetic + `\p{M}\p{Nd}\p{Pc}\u200c\u200d`},
	"Punct":  {`!-/:-@\x5b-\x60{-~`, `\p{P}`},
	"Graph":  {`!-~`, graphic},
	"Print":  {` -~`, graphic + `\p{Zs}`},
	"Blank":  {` \t`, `\p{Zs}\t`},
	"Cntrl":  {`\x00-\x1f\x7f`, `\p{Cc}`},
	"XDigit": {`0-9a-fA-F`, `\p{Nd}\p{Hex_Digit}`},
	"Space":  {` \t-\r`, `\p{White_Space}`},
	"ASCII":  {`\x00-\x7f`, `\x00-\x7f`},
}

// unicodeNames gives the POSIX class whose Unicode members a property has.
var unicodeNames = map[string]string{
	"IsAlphabetic": "Alpha", "IsLowercase": "Lower", "IsUppercase": "Upper", "IsPunctuation": "Punct", "IsControl": "Cntrl",
	"IsWhite_Space": "Space", "IsWhiteSpace": "Space", "IsHex_Digit": "XDigit", "IsHexDigit": "XDigit",
	"javaAlphabetic": "Alpha", "javaLowerCase": "Lower", "javaUpperCase": "Upper", "javaDigit": "Digit",
}

var otherProperties = map[string]string{
	"IsLetter": `\p{L}`, "javaLetter": `\p{L}`, "javaLetterOrDigit": `\p{L}\p{Nd}`, "LD": `\p{L}\p{Nd}`, "LC": cased,
	"IsIdeographic": `\p{Ideographic}`, "javaIdeographic": `\p{Ideographic}`, "L1": `\x00-\xff`,
	"javaWhitespace": `\t-\r\x1c-\x20\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000`,
}

var (
	classEscape    = regexp.MustCompile(`^\\([dDsSwWhHvV])`)
	propertyEscape = regexp.MustCompile(`^\\([pP])(?:\{([^}]*)\}|([A-Z]))`)
	categoryName   = regexp.MustCompile(`^(?:Is|gc=|general_category=)?([A-Z][a-z]?)$`)
	scriptName     = regexp.MustCompile(`^(?:Is|sc=|script=)(\w+)$`)
)

// namedClass takes an escape such as \d or \p{Alpha}.
func (p *parser) namedClass() (class string, found bool) {
	var members string
	escape := p.scan(classEscape)
	if escape != nil {
		members = map[string]string{
			"d": p.members("Digit"), "s": p.members("Space"), "w": p.members("Word"), "h": horizontalSpace, "v": verticalSpace,
		}[strings.ToLower(escape[1])]
	} else if escape = p.scan(propertyEscape); escape == nil {
		return "", false
	} else if members = p.property(escape[2] + escape[3]); members == "" {
		p.fail(`the class %s is unknown or not supported; use a category such as \p{L}, a script such as \p{IsHan}, or a range`, escape[0])
	}
	if unicode.IsUpper(rune(escape[1][0])) {
		return "[^" + members + "]", true
	}
	return "[" + members + "]", true
}

func (p *parser) members(posixName string) string {
	if p.has(UnicodeClasses) {
		return p.posix(posixName)[1]
	}
	return p.posix(posixName)[0]
}

func (p *parser) posix(name string) [2]string {
	if p.has(CaseInsensitive) && (name == "Lower" || name == "Upper") {
		name = "Cased"
	}
	return posixClasses[name]
}

// property returns the members of \p{name}, or "".
func (p *parser) property(name string) string {
	if category := categoryName.FindStringSubmatch(name); category != nil && unicode.Categories[category[1]] != nil {
		members := `\p{` + category[1] + `}`
		if p.has(CaseInsensitive) && strings.Contains(cased, members) {
			return cased
		}
		return members
	}
	if script := scriptName.FindStringSubmatch(name); script != nil {
		for known := range unicode.Scripts {
			if strings.EqualFold(known, script[1]) {
				return `\p{` + known + `}`
			}
		}
	}
	return cmp.Or(p.members(name), otherProperties[name], p.posix(cmp.Or(unicodeNames[name], strings.TrimPrefix(name, "Is")))[1])
}

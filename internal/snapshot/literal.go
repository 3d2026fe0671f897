package snapshot

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"time"

	"github.com/binwire/binwire/schemas"
)

var notOfCharsetName = regexp.MustCompile(`\W`)

// textLiteral writes text in hex, so that none of it is read as SQL, or converted on the way.
func textLiteral(charset, text string) string {
	return fmt.Sprintf("_%s x'%x'", notOfCharsetName.ReplaceAllString(charset, ""), text)
}

// literal writes a value so that it compares with its column exactly as the index does.
func (c OrderColumn) literal(p part) string {
	switch c.Type {
	case schemas.Char, schemas.VarChar, schemas.Text:
		return textLiteral(c.Charset, p.bytes)
	case schemas.Binary, schemas.VarBinary, schemas.Blob:
		return textLiteral("binary", p.bytes)
	case schemas.UUID, schemas.Inet4, schemas.Inet6:
		return fmt.Sprintf("CAST(%s AS %s)", textLiteral("ascii", p.bytes), c.Type)
	case schemas.Float, schemas.Double:
		return strconv.FormatFloat(c.float(p), 'e', -1, 64)
	case schemas.Decimal:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(c.Scale)), nil)
		return new(big.Rat).SetFrac(unscaled(p), unit).FloatString(c.Scale)
	case schemas.Date, schemas.DateTime, schemas.Timestamp:
		return c.dateLiteral(p.number)
	case schemas.Time:
		return timeLiteral(int64(p.number))
	}
	if c.isSigned() {
		return strconv.FormatInt(int64(p.number), 10)
	}
	return strconv.FormatUint(p.number, 10)
}

func (c OrderColumn) dateLiteral(bits uint64) string {
	if c.Type == schemas.Timestamp && bits != 0 {
		return time.UnixMicro(int64(bits)).UTC().Format("'2006-01-02 15:04:05.000000'")
	}
	year, month, day := schemas.Civil(bits).Date()
	if c.Type == schemas.Date {
		return fmt.Sprintf("'%04d-%02d-%02d'", year, month, day)
	}
	hour, minute, second, micros := schemas.Civil(bits).Clock()
	return fmt.Sprintf("'%04d-%02d-%02d %02d:%02d:%02d.%06d'", year, month, day, hour, minute, second, micros)
}

func timeLiteral(micros int64) string {
	sign := ""
	if micros < 0 {
		sign, micros = "-", -micros
	}
	seconds := micros / 1e6
	return fmt.Sprintf("TIME'%s%02d:%02d:%02d.%06d'", sign, seconds/3600, seconds/60%60, seconds%60, micros%1e6)
}

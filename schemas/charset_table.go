package schemas

// idRange is an inclusive range of collation ids.
type idRange struct{ first, last uint16 }

// charsets holds what information_schema.CHARACTER_SETS and COLLATIONS say in MySQL 8.0 to 9 and in
// MariaDB, whose own collations start at 576. It sets aside 256 ids for each set's uca1400 ones.
var charsets = map[string]struct {
	maxBytes   int
	collations []idRange
}{
	"armscii8": {1, []idRange{{32, 32}, {64, 64}}},
	"ascii":    {1, []idRange{{11, 11}, {65, 65}}},
	"big5":     {2, []idRange{{1, 1}, {84, 84}}},
	"binary":   {1, []idRange{{63, 63}}},
	"cp1250":   {1, []idRange{{26, 26}, {34, 34}, {44, 44}, {66, 66}, {99, 99}}},
	"cp1251":   {1, []idRange{{14, 14}, {23, 23}, {50, 52}}},
	"cp1256":   {1, []idRange{{57, 57}, {67, 67}}},
	"cp1257":   {1, []idRange{{29, 29}, {58, 59}}},
	"cp850":    {1, []idRange{{4, 4}, {80, 80}}},
	"cp852":    {1, []idRange{{40, 40}, {81, 81}}},
	"cp866":    {1, []idRange{{36, 36}, {68, 68}}},
	"cp932":    {2, []idRange{{95, 96}}},
	"dec8":     {1, []idRange{{3, 3}, {69, 69}}},
	"eucjpms":  {3, []idRange{{97, 98}}},
	"euckr":    {2, []idRange{{19, 19}, {85, 85}}},
	"gb18030":  {4, []idRange{{248, 250}}},
	"gb2312":   {2, []idRange{{24, 24}, {86, 86}}},
	"gbk":      {2, []idRange{{28, 28}, {87, 87}}},
	"geostd8":  {1, []idRange{{92, 93}}},
	"greek":    {1, []idRange{{25, 25}, {70, 70}}},
	"hebrew":   {1, []idRange{{16, 16}, {71, 71}}},
	"hp8":      {1, []idRange{{6, 6}, {72, 72}}},
	"keybcs2":  {1, []idRange{{37, 37}, {73, 73}}},
	"koi8r":    {1, []idRange{{7, 7}, {74, 74}}},
	"koi8u":    {1, []idRange{{22, 22}, {75, 75}}},
	"latin1":   {1, []idRange{{5, 5}, {8, 8}, {15, 15}, {31, 31}, {47, 49}, {94, 94}}},
	"latin2":   {1, []idRange{{2, 2}, {9, 9}, {21, 21}, {27, 27}, {77, 77}}},
	"latin5":   {1, []idRange{{30, 30}, {78, 78}}},
	"latin7":   {1, []idRange{{20, 20}, {41, 42}, {79, 79}}},
	"macce":    {1, []idRange{{38, 38}, {43, 43}}},
	"macroman": {1, []idRange{{39, 39}, {53, 53}}},
	"sjis":     {2, []idRange{{13, 13}, {88, 88}}},
	"swe7":     {1, []idRange{{10, 10}, {82, 82}}},
	"tis620":   {1, []idRange{{18, 18}, {89, 89}}},
	"ucs2":     {2, []idRange{{35, 35}, {90, 90}, {128, 151}, {159, 159}, {640, 644}, {2560, 2815}}},
	"ujis":     {3, []idRange{{12, 12}, {91, 91}}},
	"utf16":    {4, []idRange{{54, 55}, {101, 124}, {672, 676}, {2816, 3071}}},
	"utf16le":  {4, []idRange{{56, 56}, {62, 62}}},
	"utf32":    {4, []idRange{{60, 61}, {160, 183}, {736, 740}, {3072, 3327}}},
	"utf8mb3":  {3, []idRange{{33, 33}, {76, 76}, {83, 83}, {192, 215}, {223, 223}, {576, 580}, {2048, 2303}}},
	"utf8mb4":  {4, []idRange{{45, 46}, {224, 247}, {255, 271}, {273, 275}, {277, 294}, {296, 298}, {300, 300}, {303, 323}, {608, 612}, {2304, 2559}}},
}

// noPadTwins lists the collations that MariaDB also has as NO PAD, under their id plus firstCustomCollation.
var noPadTwins = []uint16{
	1, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 16, 18, 19, 22, 24, 25, 26, 28, 30, 32, 33, 35, 36,
	37, 38, 39, 40, 41, 43, 45, 46, 47, 50, 51, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 64, 65, 66,
	67, 68, 69, 70, 71, 72, 73, 74, 75, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91,
	92, 93, 95, 96, 97, 98, 101, 123, 128, 150, 160, 182, 192, 214, 224, 246,
}

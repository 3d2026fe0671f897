package config

import (
	"strconv"
	"strings"
	"testing"
)

func TestAFieldIsFollowedToTheTransformThatHidesIt(t *testing.T) {
	for chain, want := range map[string]string{
		"MaskField fields=email":                                                              "masked",
		"MaskField fields=old_email":                                                          "shown",
		"Flatten; MaskField fields=after.email":                                               "masked",
		"Flatten; MaskField fields=after.old_email":                                           "shown",
		"HoistField field=data; Flatten; MaskField fields=data.after.email":                   "masked",
		"ReplaceField renames=after:row; Flatten delimiter=_; ReplaceField exclude=row_email": "dropped",
		"HoistField field=x; Flatten; ReplaceField renames=x.email:e; MaskField fields=e":     "masked",
		"Flatten; ReplaceField include=source.email":                                          "dropped",
		"ReplaceField exclude=before":                                                         "shown",
	} {
		var names, assignments []string
		for i, link := range strings.Split(chain, "; ") {
			name := "t" + strconv.Itoa(i)
			class, option, _ := strings.Cut(link, " ")
			names, assignments = append(names, name), append(assignments, "transforms."+name+".type="+connectPackage+class+"$Value", "transforms."+name+"."+option)
		}
		c, err := ParseConnector(with(leastConnector, append(assignments, "transforms="+strings.Join(names, ","))...), nil)
		if err != nil {
			t.Fatal(err)
		}
		if masked, dropped := c.Format.Hides("db1.shop.people", "email"); masked != (want == "masked") || dropped != (want == "dropped") {
			t.Errorf("%s: masked %t, dropped %t; want it %s", chain, masked, dropped, want)
		}
	}
}

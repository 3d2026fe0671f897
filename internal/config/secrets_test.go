package config

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

var storedWithSecrets = with(leastConnector, "database.password=hunter2", "x.sasl.jaas.config=hunter2", "x.url=https://u:hunter2@h",
	"x.basic.auth.user.info=u:hunter2", "jdbc=jdbc:mysql://h/d?password=hunter2", "key.converter="+JSONConverter)

func TestMaskedConfigCanBeWrittenBack(t *testing.T) {
	masked := Masked(storedWithSecrets)
	if shown := fmt.Sprint(masked); strings.Contains(shown, "hunter2") || strings.Count(shown, Mask) != 5 {
		t.Errorf("masked: %s", shown)
	}
	have, err := Unmasked(with(masked, "table.include.list=a"), storedWithSecrets)
	if err != nil || !maps.Equal(have, with(storedWithSecrets, "table.include.list=a")) {
		t.Errorf("written back: %v, %v", have, err)
	}
}

func TestSecretsDoNotFollowAMove(t *testing.T) {
	stored := with(leastConnector, "database.password=hunter2")
	for _, move := range []string{"database.hostname=other", "database.port=3307", "database.ssl.mode=disabled"} {
		_, err := Unmasked(with(Masked(stored), move), stored)
		key, _, _ := strings.Cut(move, "=")
		wantProblem(t, err, "database.password", key)
		if _, err := Unmasked(with(stored, move), stored); err != nil {
			t.Errorf("with the password itself: %v", err)
		}
	}
	_, err := Unmasked(Masked(stored), nil)
	wantProblem(t, err, "database.password", "no secret is stored")
}

func TestSaltsAreMaskedAndComeBack(t *testing.T) {
	const hash = "column.mask.hash.v2.SHA-256.with.salt."
	stored := map[string]string{hash + "pepper": "a.b.c", hash + "secret.pepper": "a.b.d"}
	masked := Masked(stored)
	if want := map[string]string{hash + Mask: "a.b.c", hash + Mask + "*": "a.b.d"}; !maps.Equal(masked, want) {
		t.Errorf("shown as %v", masked)
	}
	if have, err := Unmasked(masked, stored); err != nil || !maps.Equal(have, stored) {
		t.Errorf("written back as %v, %v", have, err)
	}
	_, err := Unmasked(map[string]string{hash + Mask: "a.b.c"}, nil)
	wantProblem(t, err, hash+Mask, "send the salt itself")
}

//go:build peers

package hdfs_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/files"
	"github.com/binwire/binwire/test/stack"
)

func TestErasureCodingIsRefused(t *testing.T) {
	const folder, admin = home + "/striped", "org.apache.hadoop.hdfs.tools.ECAdmin"
	stack.Check(t, errors.Join(superuser.MkdirAll(folder+"/plain", 0o777), superuser.Chown(folder, user, ""),
		hadoop.Hadoop(admin, "-setPolicy", "-path", folder, "-policy", "RS-6-3-1024k"),
		hadoop.Hadoop(admin, "-setPolicy", "-path", folder+"/plain", "-replicate"), superuser.CreateEmptyFile(folder+"/copied")))
	striped := stack.Must(files.At(hadoop.URL(folder)))(t)
	defer striped.Close()
	for _, err := range []error{striped.Join("below", "new").Publish([]byte("text")), striped.Join("copied").Read(nil)} {
		if !strings.Contains(fmt.Sprint(err), "is erasure-coded") {
			t.Error(err)
		}
	}
	stack.Check(t, striped.Join("plain", "new").Publish([]byte("text")))
}

package guard

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/binwire/binwire/test/stack"
)

type container struct {
	Args []string
	Env  []struct {
		Name, Value string
		From        struct {
			Field struct {
				Path string `yaml:"fieldPath"`
			} `yaml:"fieldRef"`
			Secret struct{ Key string } `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Readiness struct {
		Get struct{ Path string } `yaml:"httpGet"`
	} `yaml:"readinessProbe"`
}

// environment fills in the variables as a kubelet does.
func (c container) environment(sources map[string]string) (variables []string) {
	values, reference := map[string]string{}, regexp.MustCompile(`\$\(\w+\)`)
	for _, variable := range c.Env {
		value := reference.ReplaceAllStringFunc(variable.Value, func(name string) string { return values[strings.Trim(name, "$()")] })
		values[variable.Name] = value + sources[variable.From.Field.Path+variable.From.Secret.Key]
		variables = append(variables, variable.Name+"="+values[variable.Name])
	}
	return variables
}

// mountSecret lays out a volume as a kubelet does, with two links on the way to each key.
func mountSecret(t *testing.T, key, value string) string {
	volume := t.TempDir()
	stack.Check(t, os.Mkdir(filepath.Join(volume, "..2027"), 0o700))
	save(t, volume, "..2027/"+key, value)
	stack.Check(t, os.Symlink("..2027", filepath.Join(volume, "..data")))
	stack.Check(t, os.Symlink("..data/"+key, filepath.Join(volume, key)))
	return volume
}

// TestKubernetes runs the manifest's own arguments and environment, with only the addresses and paths changed.
func TestKubernetes(t *testing.T) {
	t.Parallel()
	volume := mountSecret(t, "shop", "hunter2")
	here := strings.NewReplacer("kafka:9092", broker.Addr(), "/etc/binwire/secrets", volume, "value: binwire", "value: pods")
	var set struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
		}
	}
	stack.Check(t, yaml.Unmarshal([]byte(here.Replace(read(t, "examples/kubernetes.yaml"))), &set))
	pod := set.Spec.Template.Spec.Containers[0]
	variables := pod.environment(map[string]string{"metadata.name": "binwire-0", "metadata.namespace": "cdc", "username": "ann", "password": "hunter3"})
	worker := stack.Use(stack.StartContainer(variables, slices.Concat(instruction(t, "ENTRYPOINT"), pod.Args),
		[]string{"sh", "-c", "ADVERTISED_HOST_NAME=127.0.0.1 exec " + strings.Join(instruction(t, "HEALTHCHECK"), " ")}))(t)
	expect(t, worker.URL, "GET "+pod.Readiness.Get.Path, nil, http.StatusOK, "")
	expect(t, worker.URL, "GET /connectors", nil, http.StatusUnauthorized, "")

	stack.Check(t, db.Exec("CREATE DATABASE pod; CREATE USER pod IDENTIFIED BY 'hunter2'; GRANT ALL ON *.* TO pod"))
	var properties string
	for key, value := range db.Connector("pod", "pod").With(stack.Config{"name": "pod", "database.user": "pod", "database.password": "${dir:" + volume + ":shop}"}) {
		properties += key + "=" + value + "\n"
	}
	output, err := inside(t, variables, stack.Must(stack.Binary())(t), "apply", "--url", worker.URL, save(t, t.TempDir(), "pod.properties", properties))
	if err != nil || !strings.Contains(output, "pod is RUNNING on binwire-0.binwire-workers.cdc.svc:") {
		t.Errorf("%v: %s", err, output)
	}
}

package stack

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	oldestJava = 17
	// ownJava is the JDK that is installed for a machine that has none.
	ownJava = "25"
)

// quickJVM trades peak speed for a short start and little CPU.
var quickJVM = []string{"-Xms256m", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"}

var javaVersion = regexp.MustCompile(`version "(\d+)`)

// newestJava looks on PATH, in JAVA_HOME, and where Linux and macOS keep their JDKs.
var newestJava = sync.OnceValues(func() (string, error) {
	candidates := []string{"java"}
	for _, home := range []string{os.Getenv("JAVA_HOME"), "/usr/lib/jvm/*", "/Library/Java/JavaVirtualMachines/*/Contents/Home"} {
		found, _ := filepath.Glob(filepath.Join(home, "bin", "java")) // A bad pattern finds nothing.
		candidates = append(candidates, found...)
	}
	best, newest := "", oldestJava-1
	for _, java := range candidates {
		output, _ := exec.Command(java, "-fullversion").CombinedOutput() // A broken one has no version.
		if match := javaVersion.FindSubmatch(output); match != nil {
			if version, _ := strconv.Atoi(string(match[1])); version > newest {
				best, newest = java, version
			}
		}
	}
	if best != "" {
		return best, nil
	}
	prefix, err := ownJavaTools()
	return filepath.Join(prefix, "bin", "java"), err
})

func ownJavaTools() (string, error) { return condaPrefix("java-"+ownJava, "openjdk="+ownJava, "maven") }

// mavenCommand prefers the machine's Maven, which knows its mirrors and certificates.
func mavenCommand() ([]string, error) {
	if mvn, err := exec.LookPath("mvn"); err == nil {
		return []string{mvn}, nil
	}
	prefix, err := ownJavaTools()
	return []string{"env", "JAVA_HOME=" + filepath.Join(prefix, "lib", "jvm"), filepath.Join(prefix, "bin", "mvn")}, err
}

// kafkaCommand runs one of Kafka's classes. Nil flags mean quickJVM.
func kafkaCommand(flags []string, classAndArgs ...string) ([]string, error) {
	java, err := newestJava()
	if err != nil {
		return nil, err
	}
	home, err := kafkaHome()
	if err != nil {
		return nil, err
	}
	if flags == nil {
		flags = quickJVM
	}
	paths := []string{"-Dlog4j2.configurationFile=" + filepath.Join(home, "log4j2.properties"), "-cp", filepath.Join(home, "*")}
	return slices.Concat([]string{java}, flags, paths, classAndArgs), nil
}

// artifact is a library in a Maven repository.
type artifact struct{ group, name, version string }

// fetchJars copies artifacts, and all that they need at run time, into dir.
func fetchJars(dir string, artifacts ...artifact) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var dependencies strings.Builder
	for _, a := range artifacts {
		fmt.Fprintf(&dependencies, "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>",
			a.group, a.name, a.version)
	}
	pom := filepath.Join(dir, "pom.xml")
	if err := writeLines(pom,
		"<project><modelVersion>4.0.0</modelVersion>",
		"<groupId>binwire</groupId><artifactId>stack</artifactId><version>1</version>",
		"<dependencies>"+dependencies.String()+"</dependencies></project>",
	); err != nil {
		return err
	}
	return maven("-f", pom, "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory="+dir)
}

// maven runs Maven on the cache's own repository.
func maven(arguments ...string) error {
	mvn, err := mavenCommand()
	if err != nil {
		return err
	}
	repository, err := cachePath("maven")
	if err != nil {
		return err
	}
	// Maven's local repository does not bear two writers.
	held, err := lock("maven", exclusive)
	if err != nil {
		return err
	}
	defer func() { _ = held.Close() }()
	return run(slices.Concat(mvn, []string{"-q", "-B", "-Dmaven.repo.local=" + repository}, arguments)...)
}

package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
)

const (
	authKey        = "rest.auth"
	usernameKey    = "rest.auth.username"
	passwordKey    = "rest.auth.password"
	usersFileKey   = "rest.auth.file"
	extensionsKey  = "rest.extension.classes"
	basicExtension = "org.apache.kafka.connect.rest.basic.auth.extension.BasicAuthSecurityRestExtension"
)

var authenticationRows = table[Worker]{
	honour(authKey, "", "none allows a listener beyond loopback without authentication; basic insists that there are users",
		toggle(func(w *Worker) *bool { return &w.REST.Open }, "none", "basic")),
	honour(usernameKey, "", "a user of the REST API; with any user, all calls but /health need basic authentication", check[Worker](username)),
	honour(passwordKey, "", "that user's password", anyText[Worker]()),
	honour(usersFileKey, "", "a properties file of more users, each as user=password", parser[Worker]{set: func(w *Worker, path string) error {
		return w.REST.addUsersOf(strings.TrimSpace(path))
	}}),
	honour(extensionsKey, "", "Connect's BasicAuthSecurityRestExtension takes the users from the credentials file of the JAAS file "+
		"that KAFKA_OPTS names with -Djava.security.auth.login.config", check[Worker](extensions, basicExtension)),
}

func username(name string) (string, error) {
	if strings.Contains(name, ":") {
		return "", errors.New("basic authentication cannot carry a colon in a user's name; choose another")
	}
	return name, nil
}

func extensions(value string) ([]string, error) {
	classes := commaList(value)
	for _, class := range classes {
		if class != basicExtension && class != simpleName(basicExtension) {
			return nil, errors.New("binwire runs no Java classes; the one extension that it has built in is " + basicExtension)
		}
	}
	return classes, nil
}

func (r *REST) completeUsers(found *findings) {
	name, password := strings.TrimSpace(found.given[usernameKey]), strings.TrimSpace(found.given[passwordKey])
	switch {
	case name != "" && password != "":
		r.addUsers(map[string]string{name: password})
	case name != "":
		found.refuse(passwordKey, usernameKey+" needs it; set it to that user's password")
	case password != "":
		found.refuse(usernameKey, passwordKey+" needs it; set it to the user's name")
	}
	if classes, _ := extensions(found.given[extensionsKey]); len(classes) > 0 {
		if err := r.addUsersOfJAAS(); err != nil {
			found.refuse(extensionsKey, err.Error())
		}
	}
	if isSet(found.given, authKey) && !r.Open && len(r.Users) == 0 && len(found.problems) == 0 {
		found.refuse(authKey, "there is no user; set "+usernameKey+" and "+passwordKey+", or "+usersFileKey)
	}
}

func (r *REST) addUsers(users map[string]string) {
	if r.Users == nil {
		r.Users = map[string]string{}
	}
	maps.Copy(r.Users, users)
}

func (r *REST) addUsersOf(path string) error {
	users, err := ReadProperties(path)
	if err != nil {
		return err
	}
	// Connect takes a file without users to let everyone in.
	if len(users) == 0 {
		return fmt.Errorf("%s has no user; write each as user=password", path)
	}
	for name, password := range users {
		// The name is not quoted: on a line that holds nothing else, it may be a password.
		if users[name] = strings.TrimSpace(password); users[name] == "" {
			return fmt.Errorf("%s has a user without a password; write each as user=password", path)
		}
	}
	r.addUsers(users)
	return nil
}

var (
	// jaasFileOption finds the JAAS file among a JVM's options, which stand in javaOptionVariables.
	jaasFileOption      = regexp.MustCompile(`-Djava\.security\.auth\.login\.config==?(?:"([^"]+)"|'([^']+)'|([^\s"']+))`)
	javaOptionVariables = []string{"KAFKA_OPTS", "EXTRA_ARGS", "JAVA_OPTS", "JAVA_TOOL_OPTIONS"}

	// jaasComment finds comments, and the quoted text in which none begins.
	jaasComment  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*(?s:.*?)\*/`)
	connectEntry = regexp.MustCompile(`(?:^|[\s;])"?KafkaConnect"?\s*\{((?:"(?:[^"\\]|\\.)*"|[^"}])*)\}`)
	fileModule   = regexp.MustCompile(`^\s*[\w.]*\bPropertyFileLoginModule\s+\w+\s+(?:debug\s*=\s*\S+\s+)?file\s*=\s*(?:"([^"]+)"|([^\s;"]+))[^;]*;\s*$`)
)

// addUsersOfJAAS finds the users as Connect's extension does.
func (r *REST) addUsersOfJAAS() error {
	for _, variable := range javaOptionVariables {
		if option := jaasFileOption.FindStringSubmatch(os.Getenv(variable)); option != nil {
			path, err := readFile(strings.TrimPrefix(strings.Join(option[1:], ""), "file:"), credentialsFile)
			if err != nil {
				return err
			}
			return r.addUsersOf(path)
		}
	}
	if len(r.Users) > 0 {
		return nil
	}
	return errors.New("no JAAS file says where its users are; add -Djava.security.auth.login.config=FILE to KAFKA_OPTS, or set " + usersFileKey)
}

func credentialsFile(jaas []byte) (string, error) {
	text := jaasComment.ReplaceAllStringFunc(string(jaas), func(found string) string {
		if found[0] == '"' {
			return found
		}
		return " "
	})
	entry := connectEntry.FindStringSubmatch(text)
	if entry == nil {
		return "", errors.New("it has no entry KafkaConnect { ... };")
	}
	module := fileModule.FindStringSubmatch(entry[1])
	if module == nil {
		return "", errors.New(`binwire runs no Java classes; give KafkaConnect one module, as PropertyFileLoginModule required file="FILE";`)
	}
	return module[1] + module[2], nil
}

package stack

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"

	"github.com/colinmarc/hdfs/v2"
)

const hadoopVersion = "3.5.0"

// HDFS is a running name node, with one data node. The user who started it is its superuser, and owns all of it.
type HDFS struct {
	*Server
	DataNode *Server
}

// StartHDFS starts an empty file system. Use closes only the name node, so a test also has to call Close.
func StartHDFS() (*HDFS, error) {
	h := &HDFS{}
	const servers = "org.apache.hadoop.hdfs.server."
	var hadoop []string
	if _, err := launch("the HDFS name node", func(s *Server) (err error) {
		h.Server = s
		if hadoop, err = h.configure(); err != nil {
			return err
		}
		s.command, s.ready = append(slices.Clone(hadoop), servers+"namenode.NameNode"), func() error { return h.hasCapacity(0) }
		return run(append(slices.Clone(s.command), "-format")...)
	}); err != nil {
		return nil, err
	}
	var err error
	if h.DataNode, err = launch("the HDFS data node", func(s *Server) error {
		s.command, s.ready = append(hadoop, servers+"datanode.DataNode"), func() error { return h.hasCapacity(1) }
		return nil
	}); err != nil {
		h.Server.Close()
		return nil, err
	}
	return h, nil
}

// Close ends both nodes.
func (h *HDFS) Close() {
	h.DataNode.Close()
	h.Server.Close()
}

// URL gives the hdfs:// form of an absolute path.
func (h *HDFS) URL(path string) string { return "hdfs://" + h.Addr() + path }

// Client connects as the superuser. The caller closes it.
func (h *HDFS) Client() (*hdfs.Client, error) {
	superuser, err := user.Current()
	if err != nil {
		return nil, err
	}
	return hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{h.Addr()}, User: superuser.Username})
}

// Hadoop runs one of Hadoop's own tools as the superuser, such as org.apache.hadoop.hdfs.tools.DFSAdmin.
func (h *HDFS) Hadoop(classAndArgs ...string) error {
	return run(slices.Concat(h.command[:len(h.command)-1], classAndArgs)...)
}

func (h *HDFS) hasCapacity(least uint64) error {
	client, err := h.Client()
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	usage, err := client.StatFs()
	if err == nil && usage.Capacity < least {
		return errors.New("the data node has not reported yet")
	}
	return err
}

// configure writes the settings of both nodes, and returns the command that runs a class with them.
func (h *HDFS) configure() ([]string, error) {
	java, err := newestJava()
	if err != nil {
		return nil, err
	}
	home, err := cached("hadoop-"+hadoopVersion, func(dir string) error {
		const group = "org.apache.hadoop"
		return fetchJars(dir, artifact{group, "hadoop-common", hadoopVersion}, artifact{group, "hadoop-hdfs", hadoopVersion}, artifact{group, "hadoop-hdfs-client", hadoopVersion})
	})
	if err != nil {
		return nil, err
	}
	settings := Config{
		"fs.defaultFS": h.URL(""), "hadoop.tmp.dir": filepath.Join(h.Dir, "data"), "dfs.replication": "1", "dfs.datanode.hostname": "127.0.0.1",
		"dfs.blocksize": "2m", // so that a test's files span several
	}
	for _, key := range []string{"dfs.namenode.http-address", "dfs.datanode.address", "dfs.datanode.ipc.address", "dfs.datanode.http.address"} {
		port, err := h.reservePort()
		if err != nil {
			return nil, err
		}
		settings[key] = loopback(port)
	}
	site := []string{"<configuration>"}
	for key, value := range settings {
		site = append(site, fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", key, value))
	}
	site = append(site, "</configuration>")
	failures := []error{
		writeLines(filepath.Join(h.Dir, "core-site.xml"), site...),
		writeLines(filepath.Join(h.Dir, "hdfs-site.xml"), site...),
		writeLines(filepath.Join(h.Dir, "log4j.properties"), "log4j.rootLogger=WARN,out",
			"log4j.appender.out=org.apache.log4j.ConsoleAppender", "log4j.appender.out.layout=org.apache.log4j.SimpleLayout"),
	}
	for _, pages := range []string{"hdfs", "datanode", "static"} { // a node does not start without its web pages' folder
		failures = append(failures, os.MkdirAll(filepath.Join(h.Dir, "webapps", pages), 0o755))
	}
	return slices.Concat([]string{"env", "-u", "HADOOP_USER_NAME", java}, quickJVM, []string{"-cp", h.Dir + ":" + filepath.Join(home, "*")}), errors.Join(failures...)
}

package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

const (
	hdfsForm     = "hdfs://host:port/path"
	nameNodePort = "8020"
	userVariable = "HADOOP_USER_NAME"
)

// hadoop is one HDFS, as one user.
type hadoop struct {
	client *hdfs.Client
	// nameNodes is as the user wrote it.
	nameNodes string
	defaults  hdfs.ServerDefaults
}

// atHDFS takes what follows "hdfs:/". As in Hadoop's own commands, the path is not percent-encoded.
func atHDFS(rest string) (Path, error) {
	rest, hasHost := strings.CutPrefix(rest, "/")
	nameNodes, name, _ := strings.Cut(rest, "/")
	if !hasHost || nameNodes == "" || strings.Contains(nameNodes, "@") {
		return Path{}, fmt.Errorf("a place on HDFS is %s, and $%s names the user", hdfsForm, userVariable)
	}
	options, err := clientOptions(nameNodes)
	if err != nil {
		return Path{}, err
	}
	h := &hadoop{nameNodes: nameNodes}
	if h.client, err = hdfs.NewClient(options); err == nil {
		if h.defaults, err = h.client.ServerDefaults(); err != nil {
			h.close()
		}
	}
	if err != nil {
		return Path{}, fmt.Errorf("cannot reach HDFS at %s: %s; give the host and RPC port of its name node, as in fs.defaultFS", nameNodes, remoteText(err))
	}
	return Path{h, "/" + name}, nil
}

func clientOptions(nameNodes string) (hdfs.ClientOptions, error) {
	conf, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return hdfs.ClientOptions{}, fmt.Errorf("cannot read Hadoop's configuration in $HADOOP_CONF_DIR or $HADOOP_HOME: %w", err)
	}
	options := hdfs.ClientOptionsFromConf(conf)
	if options.KerberosClient != nil {
		return options, errors.New("the Hadoop configuration asks for Kerberos, which binwire does not speak; write to disk, and copy with hdfs dfs -put")
	}
	options.Addresses, options.NamenodeDialFunc, options.DatanodeDialFunc = nil, dialBounded(true), dialBounded(false)
	for address := range strings.SplitSeq(nameNodes, ",") {
		if _, _, err := net.SplitHostPort(address); err != nil {
			address += ":" + nameNodePort
		}
		options.Addresses = append(options.Addresses, address)
	}
	if options.User = strings.TrimSpace(os.Getenv(userVariable)); options.User == "" {
		current, err := user.Current()
		if err != nil {
			return options, fmt.Errorf("cannot tell as whom to use HDFS (%w); set $%s", err, userVariable)
		}
		options.User = current.Username
	}
	return options, nil
}

// checkReplicated refuses an erasure-coded file or folder, whose stripes the library would take for whole blocks.
func (h *hadoop) checkReplicated(name string) error {
	info, err := h.stat(name)
	if err != nil {
		return err
	}
	if status, _ := info.Sys().(*hdfs.FileStatus); status.GetEcPolicy() != nil {
		return fmt.Errorf("%s is erasure-coded, and binwire reads and writes only replicated files; "+
			"use a folder that has been given hdfs ec -setPolicy -replicate", name)
	}
	return nil
}

func (h *hadoop) open(name string) (io.ReadCloser, error) {
	if err := h.checkReplicated(name); err != nil {
		return nil, err
	}
	return h.client.Open(name)
}

func (h *hadoop) create(name string, mode fs.FileMode) (io.WriteCloser, error) {
	if err := h.checkReplicated(path.Dir(name)); err != nil {
		return nil, err
	}
	file, err := h.client.CreateFile(name, h.defaults.Replication, h.defaults.BlockSize, mode)
	return &patientWriter{file: file, blockSize: h.defaults.BlockSize}, err
}

func (h *hadoop) extend(name string) (io.WriteCloser, error) {
	info, err := h.stat(name)
	if err != nil {
		return nil, err
	}
	status, _ := info.Sys().(*hdfs.FileStatus)
	file, err := h.client.Append(name)
	return &patientWriter{file: file, size: info.Size(), blockSize: int64(status.GetBlocksize())}, err
}

// blockFile is an open file on HDFS. Sync covers only the block that is being written.
type blockFile interface {
	io.WriteCloser
	Sync() error
}

// patientWriter has closed a file only once the data nodes have synced it, and the name node has heard from them.
type patientWriter struct {
	file            blockFile
	size, blockSize int64
}

// Write syncs each block that it fills, before the library moves on to the next.
func (w *patientWriter) Write(text []byte) (written int, err error) {
	for written < len(text) && err == nil {
		var n int
		room := w.blockSize - w.size%w.blockSize
		n, err = w.file.Write(text[written:][:min(room, int64(len(text)-written))])
		if written, w.size = written+n, w.size+int64(n); err == nil && int64(n) == room {
			err = w.file.Sync()
		}
	}
	return written, err
}

func (w *patientWriter) Close() error {
	if err := w.file.Sync(); err != nil {
		return err
	}
	for deadline, pause := time.Now().Add(silence), time.Millisecond; ; pause = min(2*pause, time.Second) {
		if err := w.file.Close(); !errors.Is(err, hdfs.ErrReplicating) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// sync has nothing to add: a closed file has been synced, and the name node syncs its journal before it answers.
func (h *hadoop) sync(string) error { return nil }

func (h *hadoop) rename(from, to string) error { return h.client.Rename(from, to) }

func (h *hadoop) remove(name string) error { return h.client.Remove(name) }

func (h *hadoop) makeFolder(name string) error { return h.client.MkdirAll(name, 0o755) }

func (h *hadoop) list(folder string) ([]string, error) {
	entries, err := h.client.ReadDir(folder)
	return namesOf(entries), err
}

func (h *hadoop) stat(name string) (fs.FileInfo, error) { return h.client.Stat(name) }

func (h *hadoop) prefix() string { return "hdfs://" + h.nameNodes }

func (h *hadoop) explain(err error) string {
	var exception string
	if remote, is := errors.AsType[remoteError](err); is {
		exception = remote.Exception()
	}
	_, unreachable := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, fs.ErrPermission), strings.HasSuffix(exception, ".AccessControlException"):
		return fmt.Sprintf("permission denied to the HDFS user %q; set $%s to a user who has it, or grant it with hdfs dfs -chown or -chmod", h.client.User(), userVariable)
	case strings.HasSuffix(exception, "QuotaExceededException"):
		return remoteText(err) + "; free some space there or raise the quota, and run the command again"
	case exception != "", unreachable, errors.Is(err, io.EOF), errors.Is(err, hdfs.ErrWritePipelineFailed):
		return remoteText(err) + "; check HDFS with hdfs dfsadmin -report, and run the command again"
	}
	return err.Error()
}

// remoteError is an exception of a name node.
type remoteError interface {
	error
	hdfs.Error
}

// remoteText gives an exception's message, without its stack.
func remoteText(err error) string {
	var message string
	if remote, is := errors.AsType[remoteError](err); is {
		message, _, _ = strings.Cut(remote.Message(), "\n")
	}
	return cmp.Or(strings.TrimRight(message, ". "), err.Error())
}

func (h *hadoop) close() { _ = h.client.Close() }

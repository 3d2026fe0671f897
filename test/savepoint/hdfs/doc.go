// Package hdfs tests savepoints and tail's files on real HDFS, and the savepoints that take long to make. Its tests need the build tag peers.
package hdfs

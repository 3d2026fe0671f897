// Package doctor tests each of the doctor's findings on a server that is really set up that way: the test applies the
// printed fix, and sees the finding clear. It also tests the command, and the REST calls behind the console's new
// connector. The findings that take a restart, a broker with ACLs or a registry are in the package restarts.
package doctor

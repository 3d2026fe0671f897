// Package console takes real Chromium through each flow of the web console, on real servers. MySQL, the topics and the
// REST API judge what the page did. Its tests need the build tag peers, and TestHuge also needs huge.
//
// A test fails on any script error or breach of the Content-Security-Policy. Each page that it reviews must fit a narrow
// window, label its controls, and hold no element that came from a value. With -screenshots=DIR, those pages are also
// saved there in light, dark and narrow.
package console

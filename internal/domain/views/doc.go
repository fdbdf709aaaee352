// Package views is how a run is shown outside: its feed, its audit, its announcements, its effects and its approvals.
// Each is a pure function of the run's events. Its spans are in the package trace.
package views

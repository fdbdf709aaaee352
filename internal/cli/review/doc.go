// Package review prints what a person must judge: a tool's contract, an approval, and what a run has done.
package review

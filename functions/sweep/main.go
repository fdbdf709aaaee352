// Command sweep is the scheduled Lambda function that wakes due runs, and deletes decisions that have expired.
package main

import (
	"interlock/functions/sweep/sweep"
)

func main() { sweep.Main() }

package main

import (
	"errors"
	"net"
	"net/http"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"

	"interlock/shared/fault"
)

// exitCode ends the process without a further message.
type exitCode int

const (
	exitError       exitCode = 1
	exitUsage       exitCode = 2
	exitNoAnswer    exitCode = 3
	exitWaiting     exitCode = 4
	exitForbidden   exitCode = 5
	exitUnavailable exitCode = 6
)

func (exitCode) Error() string { return "the command has already said why it failed" }

// exitCodeOf lets a script tell what needs other credentials from what is worth trying again.
func exitCodeOf(err error) exitCode {
	status := fault.From(err).HTTPStatus
	if theirs, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		status = theirs.HTTPStatusCode()
	}
	unreached, _ := errors.AsType[*net.OpError](err)
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return exitForbidden
	case status == http.StatusTooManyRequests, status > http.StatusInternalServerError, unreached != nil && unreached.Op != "listen":
		return exitUnavailable
	default:
		return exitError
	}
}

package testkit

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Tables answers DynamoDB's ListTables, one name to a page, and a Scan that counts. It holds each table's number of items.
type Tables map[string]int

func (tables Tables) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct{ ExclusiveStartTableName, TableName, Select string }
	var answer struct {
		TableNames             []string `json:",omitempty"`
		LastEvaluatedTableName string   `json:",omitempty"`
		Count                  int
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	switch {
	case strings.HasSuffix(r.Header.Get("X-Amz-Target"), ".ListTables"):
		later := slices.DeleteFunc(slices.Sorted(maps.Keys(tables)), func(name string) bool { return name <= request.ExclusiveStartTableName })
		if len(later) > 0 {
			answer.TableNames, answer.LastEvaluatedTableName = later[:1], later[0]
		}
	case request.Select == "COUNT":
		answer.Count = tables[request.TableName]
	default:
		http.Error(w, `{"__type":"AccessDeniedException"}`, http.StatusBadRequest)
		return
	}
	_ = json.NewEncoder(w).Encode(answer)
}

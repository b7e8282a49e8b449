package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
)

type graphQLRequest struct {
	Query string `json:"query"`
}

// ask runs a GraphQL query, and returns its data.
func ask[Data any](ctx context.Context, c client, query string) (Data, error) {
	answer, err := send[struct{ Data Data }](ctx, c, "POST", "graphql", graphQLRequest{query})
	return answer.Data, err
}

// quoted returns text as a GraphQL string, whose escapes are JSON's.
func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// page is one page of a GraphQL list.
type page[Node any] struct {
	Nodes    []Node
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

const pageInfo = "pageInfo { hasNextPage endCursor }"

// allPages collects every page of a list. It calls read with the GraphQL argument that selects the next page.
func allPages[Node any](read func(after string) (page[Node], error)) ([]Node, error) {
	var all []Node
	for after := ""; ; {
		next, err := read(after)
		all = append(all, next.Nodes...)
		if err != nil || !next.PageInfo.HasNextPage {
			return all, err
		}
		after = ", after: " + quoted(next.PageInfo.EndCursor)
	}
}

// pullsOf converts a forge's pull requests, and sorts them.
func pullsOf[Node interface{ pull(Repository) Pull }](repo Repository, nodes []Node) []Pull {
	pulls := make([]Pull, len(nodes))
	for i, node := range nodes {
		pulls[i] = node.pull(repo)
	}
	return newestFirst(pulls)
}

// newestFirst sorts pull requests, and drops duplicates.
func newestFirst(pulls []Pull) []Pull {
	slices.SortStableFunc(pulls, func(a, b Pull) int { return cmp.Compare(b.Number, a.Number) })
	return slices.CompactFunc(pulls, func(a, b Pull) bool { return a.Number == b.Number })
}

// restOf returns the nodes of a first page, and those of the pages after it.
func restOf[Node any](first page[Node], read func(after string) (page[Node], error)) ([]Node, error) {
	return allPages(func(after string) (page[Node], error) {
		if after == "" {
			return first, nil
		}
		return read(after)
	})
}

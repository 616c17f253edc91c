module gocl

go 1.26.0

require (
	github.com/ebitengine/purego v0.11.3
	github.com/tidwall/btree v1.8.1
	golang.org/x/arch v0.33.0
	golang.org/x/sys v0.50.0
	golang.org/x/text v0.45.0
	gopkg.in/yaml.v3 v3.0.1
)

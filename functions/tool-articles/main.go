// Command tool-articles is the Lambda function that serves search_articles.
package main

import (
	"interlock/functions/tool-articles/articles"
	"interlock/shared/tool/serve"
)

func main() { serve.Function(articles.Tools) }

package bedrock

import (
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"interlock/internal/domain/attachment"
	"interlock/internal/domain/model"
)

// encodeFile names a PDF by its place, since Converse wants a name that is unique in the prompt, and shows it to the model.
func encodeFile(file model.File, message, block int, family model.Family) types.ContentBlock {
	if file.MediaType != attachment.PDF {
		return &types.ContentBlockMemberImage{Value: types.ImageBlock{Format: types.ImageFormat(file.Format()), Source: &types.ImageSourceMemberBytes{Value: file.Data}}}
	}
	document := types.DocumentBlock{
		Name: new(fmt.Sprintf("attachment-%d-%d", message, block)), Format: types.DocumentFormatPdf, Source: &types.DocumentSourceMemberBytes{Value: file.Data},
	}
	if family.Citations {
		document.Citations = &types.CitationsConfig{Enabled: new(true)}
	}
	return &types.ContentBlockMemberDocument{Value: document}
}

package worker

import (
	"context"
	"slices"
	"time"

	"interlock/internal/domain/attachment"
	"interlock/internal/domain/model"
	"interlock/internal/state/attachments"
	"interlock/shared/fault"
)

// uploadPatience is how long a request has to bring its files, which are stored after its run. It covers a redelivery from the queue.
const uploadPatience = 15 * time.Minute

// withFiles gives a prompt's files their content. It fails as a model does, so that the run waits and says why.
func (d *driver) withFiles(ctx context.Context, messages []model.Message) ([]model.Message, *model.Failure) {
	for i, message := range messages {
		for j, block := range message.Blocks {
			if block.File == nil {
				continue
			}
			loaded, failure := d.loadFile(ctx, block.File.File)
			if failure != nil {
				return nil, failure
			}
			messages[i].Blocks = slices.Clone(messages[i].Blocks)
			messages[i].Blocks[j] = loaded
		}
	}
	return messages, nil
}

func (d *driver) loadFile(ctx context.Context, file attachment.File) (model.Block, *model.Failure) {
	if loaded, known := d.files[file]; known {
		return loaded, nil
	}
	upload, err := attachments.Open(ctx, d.Attachments, file)
	switch missing := fault.Is(err, fault.CodeAttachmentNotFound); {
	case err == nil:
		d.files[file] = model.Block{File: &model.File{File: file, Data: upload.Data}}
		return d.files[file], nil
	case missing && file.RunID != d.head.ID:
		return model.Unseen("it is no longer kept"), nil
	case missing && d.Now().Sub(d.head.CreatedAt) > uploadPatience:
		return model.Block{}, &model.Failure{Kind: model.Final, Error: fault.New(fault.Validation, fault.CodeAttachmentNotFound, "an attachment was never stored, or is damaged; send it in a new request")}
	default:
		return model.Block{}, &model.Failure{Kind: model.Unavailable, Error: fault.New(fault.Infrastructure, "attachment_unavailable", "an attachment cannot be read yet")}
	}
}

package console

import (
	"net/http"

	"interlock/internal/domain/attachment"
	"interlock/shared/client/api"
)

// attachment serves a file that an approval lists. A PDF is only ever saved, since it can hold scripts.
func (c console) attachment(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	upload, err := c.API.Routes().GetAttachment(r.Context(), api.AttachmentQuery{ID: query.Get("run"), SHA256: query.Get("sha256"), Approval: query.Get("approval")})
	if err != nil {
		c.caller, _ = c.API.Caller(r.Context()) // It is only for the frame.
		c.render(w, r, failure(err, r))
		return
	}
	w.Header().Set("Content-Type", upload.MediaType)
	if upload.MediaType == attachment.PDF {
		w.Header().Set("Content-Disposition", `attachment; filename="attachment.pdf"`)
	}
	_, _ = w.Write(upload.Data)
}

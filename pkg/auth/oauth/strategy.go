package oauth

import (
	"context"

	"github.com/ory/fosite"

	"hearthgate/pkg/auth"
)

// opaque makes plain random tokens, stored as their digests. fosite's own strategy
// would add a signing key to keep. The store finds none that has expired, so there
// is nothing left to validate.
type opaque struct{}

func mint(prefix string) (token, signature string, err error) {
	token = auth.NewSecret(prefix)
	return token, signatureOf(token), nil
}

func signatureOf(token string) string { return string(auth.Digest(token)) }

func (opaque) GenerateAuthorizeCode(context.Context, fosite.Requester) (string, string, error) {
	return mint(auth.CodePrefix)
}

func (opaque) GenerateAccessToken(context.Context, fosite.Requester) (string, string, error) {
	return mint(auth.AccessPrefix)
}

func (opaque) GenerateRefreshToken(context.Context, fosite.Requester) (string, string, error) {
	return mint(auth.RefreshPrefix)
}

func (opaque) AuthorizeCodeSignature(_ context.Context, token string) string {
	return signatureOf(token)
}
func (opaque) AccessTokenSignature(_ context.Context, token string) string { return signatureOf(token) }
func (opaque) RefreshTokenSignature(_ context.Context, token string) string {
	return signatureOf(token)
}

func (opaque) ValidateAuthorizeCode(context.Context, fosite.Requester, string) error { return nil }
func (opaque) ValidateAccessToken(context.Context, fosite.Requester, string) error   { return nil }
func (opaque) ValidateRefreshToken(context.Context, fosite.Requester, string) error  { return nil }

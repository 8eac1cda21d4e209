package localgitea

import (
	"context"
	"crypto/rand"
	"fmt"

	sdk "code.gitea.io/sdk/gitea"
)

// User is an account on a Server.
type User struct {
	Name, Password, Token string

	server *Server
}

// NewUser creates an ordinary account. Its token has these scopes, or all if none is given.
func (s *Server) NewUser(ctx context.Context, name string, scopes ...string) (*User, error) {
	u := &User{Name: name, Password: rand.Text(), server: s}
	_, _, err := s.Admin.API(ctx).AdminCreateUser(sdk.CreateUserOption{
		Username: name, Email: u.email(), Password: u.Password, MustChangePassword: new(false),
	})
	if err != nil {
		return nil, during("create the user "+name, err)
	}
	return u, u.createToken(ctx, scopes)
}

func (u *User) email() string { return u.Name + "@example.invalid" }

func (u *User) createToken(ctx context.Context, scopes []string) error {
	if len(scopes) == 0 {
		scopes = []string{"all"}
	}
	option := sdk.CreateAccessTokenOption{Name: "wavestack"}
	for _, scope := range scopes {
		option.Scopes = append(option.Scopes, sdk.AccessTokenScope(scope))
	}
	token, _, err := u.client(ctx, sdk.SetBasicAuth(u.Name, u.Password)).CreateAccessToken(option)
	if err != nil {
		return during("create a token for "+u.Name, err)
	}
	u.Token = token.Token
	return nil
}

// API returns a client that acts as the user for as long as ctx lasts.
func (u *User) API(ctx context.Context) *sdk.Client { return u.client(ctx, sdk.SetToken(u.Token)) }

func (u *User) client(ctx context.Context, login sdk.ClientOption) *sdk.Client {
	// With no version to check, NewClient makes no request and cannot fail.
	client, _ := sdk.NewClient(u.server.URL, sdk.SetGiteaVersion(""), sdk.SetContext(ctx), login)
	return client
}

// during names the activity in an error, if there is one.
func during(activity string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", activity, err)
}

// everyPage gathers a list whose replies link to the next page.
func everyPage[T any](list func(sdk.ListOptions) ([]T, *sdk.Response, error)) ([]T, error) {
	var all []T
	for page := 1; page != 0; {
		items, resp, err := list(sdk.ListOptions{Page: page, PageSize: 50})
		if err != nil {
			return nil, err
		}
		all, page = append(all, items...), resp.NextPage
	}
	return all, nil
}

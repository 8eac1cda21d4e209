package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/riverqueue/river/riverdriver"
)

// bell tells River at once of the jobs that this process inserts. River's own listener for
// SQLite reads a table every 50 ms, which delays each step, and costs as much when there is none.
type bell chan string

// ring can be called before the commit, since River's fetch must wait for the one connection.
func (b bell) ring(queue string) {
	select {
	case b <- queue:
	default: // nobody listens, or there is enough to hear
	}
}

func (b bell) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case queue := <-b:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue": %q}`, queue)}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (bell) Connect(context.Context) error          { return nil }
func (bell) Listen(context.Context, string) error   { return nil }
func (bell) Unlisten(context.Context, string) error { return nil }
func (bell) Ping(context.Context) error             { return nil }
func (bell) Close(context.Context) error            { return nil }
func (bell) Schema() string                         { return "" }
func (bell) SetAfterConnectExec(string)             {}

// belledDriver is a driver whose listener is a bell.
type belledDriver struct {
	riverdriver.Driver[*sql.Tx]
	bell bell
}

func (d belledDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return d.bell
}

func (belledDriver) SupportsListenNotify() bool { return false }

package flow

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"wavestack/internal/textfile"
)

const (
	maxStages  = 100
	maxExtends = 8
)

// document is the shape of a flow's file.
type document[Row any] struct {
	Extends       string `yaml:"extends"`
	Planning      []Row  `yaml:"planning"`
	EachTask      []Row  `yaml:"each_task"`
	EachWave      []Row  `yaml:"each_wave"`
	FinishedStack []Row  `yaml:"finished_stack"`
}

func (d document[Row]) at(p Point) []Row {
	return map[Point][]Row{Planning: d.Planning, EachTask: d.EachTask, EachWave: d.EachWave, FinishedStack: d.FinishedStack}[p]
}

// row is a stage as it is written.
type row struct {
	Stage `yaml:",inline"`
	// After and Before place a new stage in a flow that is extended.
	After  Name `yaml:"after"`
	Before Name `yaml:"before"`

	place string
}

func (r *row) fault(format string, args ...any) error {
	return fmt.Errorf("%s: stage %s %s", r.place, r.Name, fmt.Sprintf(format, args...))
}

// unset marks retries that the file leaves to the default, since 0 is a choice.
const unset = -1 << 31

// draft is a flow while it is loaded.
type draft struct {
	*Flow
	file string
	rows []*row
}

// Check loads a flow from the text of a file, and proves it sound.
func (l *Library) Check(file, text string) (*Flow, error) {
	d := &draft{file: file, Flow: &Flow{Name: strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))}}
	if err := d.read(l, source{file, text}, 0); err != nil {
		return nil, err
	}
	for _, r := range d.rows {
		d.Stages = append(d.Stages, &r.Stage)
	}
	if err := d.each(func(r *row) error { return r.assignJob(l.Roles) }); err != nil {
		return nil, err
	}
	// Each part relies on those before it.
	for _, part := range []func(*row) error{d.checkReferences, d.completeEdges, d.chargeProducer, d.proveAcyclic, d.prove} {
		if err := d.each(part); err != nil {
			return nil, err
		}
	}
	if err := d.proveWhole(); err != nil {
		return nil, err
	}
	d.offerArtifacts()
	return d.Flow, nil
}

func (d *draft) each(check func(*row) error) error {
	var faults []error
	for _, r := range d.rows {
		faults = append(faults, check(r))
	}
	return errors.Join(faults...)
}

// read adds a file's rows, after those of the flow that it extends.
func (d *draft) read(l *Library, s source, depth int) error {
	// The first reading refuses what is misspelt, and the second keeps each row's line and the keys that it sets.
	var nodes document[yaml.Node]
	if err := cmp.Or(textfile.DecodeYAML(s.text, new(document[row])), yaml.Unmarshal([]byte(s.text), &nodes)); err != nil {
		return inFile(s.file, err)
	}
	if nodes.Extends != "" {
		parent, err := l.source(nodes.Extends, s)
		if err == nil && depth == maxExtends {
			err = fmt.Errorf("extends goes round in a circle, or more than %d flows deep", maxExtends)
		}
		if err != nil {
			return inFile(s.file, err)
		}
		if err := d.read(l, parent, depth+1); err != nil {
			return err
		}
	}
	seen := map[Name]bool{}
	for _, point := range Points {
		for _, node := range nodes.at(point) {
			r := &row{Point: point, Retries: unset, place: fmt.Sprint(s.file, ":", node.Line)}
			err := node.Decode(r)
			switch {
			case err != nil:
			case !validName.MatchString(string(r.Name)):
				err = fmt.Errorf("%s: a row needs `stage: NAME`, in small letters, digits and dashes", r.place)
			case seen[r.Name]:
				err = r.fault("is listed twice")
			case len(d.rows) == maxStages:
				err = r.fault("is one too many: a flow has at most %d", maxStages)
			case d.row(r.Name) != nil:
				err = d.amend(r, &node)
			case nodes.Extends != "":
				err = d.insert(r)
			default:
				err = d.append(r)
			}
			if seen[r.Name] = true; err != nil {
				return err
			}
		}
	}
	for _, r := range d.rows {
		if r.Beside == "" {
			r.OnSuccess = cmp.Or(r.OnSuccess, Done)
		}
	}
	return nil
}

func (d *draft) row(name Name) *row {
	if i := slices.IndexFunc(d.rows, func(r *row) bool { return r.Name == name }); i >= 0 {
		return d.rows[i]
	}
	return nil
}

// append has the row above lead to this one, unless it says otherwise.
func (d *draft) append(r *row) error {
	if r.After+r.Before != "" {
		return r.fault("has after or before, which place a stage in a flow that has extends: here, move the row")
	}
	for _, above := range d.rows {
		if above.Point == r.Point && above.OnSuccess == "" && above.Beside == "" && r.Beside == "" {
			above.OnSuccess = r.Name
		}
	}
	d.rows = append(d.rows, r)
	return nil
}

// amend changes an inherited stage, in the keys that the row sets.
func (d *draft) amend(r *row, node *yaml.Node) error {
	inherited := d.row(r.Name)
	if inherited.Point != r.Point || r.After+r.Before != "" {
		return r.fault("is in the extended flow already, under %s, and cannot be moved", inherited.Point)
	}
	inherited.place = r.place
	return node.Decode(&inherited.Stage)
}

// insert splices a new stage into the success edges. By default it comes last, but before the plan.
func (d *draft) insert(r *row) error {
	neighbour := cmp.Or(r.After, r.Before)
	switch other := d.row(neighbour); {
	case neighbour == "" && r.Beside+r.OnSuccess != "": // it has its place, or is reached by a failure
		d.rows = append(d.rows, r)
		return nil
	case neighbour == "" && r.Point == Planning:
		r.Before = d.last(Planning)
	case neighbour == "":
		r.Before = Done
	case neighbour != r.After+r.Before+r.Beside+r.OnSuccess:
		return r.fault("can have only one of after, before, beside and on_success")
	case other == nil || other.Point != r.Point:
		return r.fault("is placed next to %s, and %s has no such stage", neighbour, r.Point)
	case r.After != "":
		other = d.row(cmp.Or(other.Beside, other.Name))
		if other == nil {
			return r.fault("is placed after %s, which runs beside no stage", r.After)
		}
		r.OnSuccess, other.OnSuccess = other.OnSuccess, r.Name
		d.rows = slices.Insert(d.rows, slices.Index(d.rows, other)+1, r)
		return nil
	default:
		r.Before = cmp.Or(other.Beside, other.Name)
	}
	for _, other := range d.rows {
		if other.Point == r.Point && other.OnSuccess == r.Before {
			other.OnSuccess = r.Name
		}
	}
	at := slices.Index(d.rows, d.row(r.Before))
	if r.OnSuccess = r.Before; at < 0 {
		at = len(d.rows)
	}
	d.rows = slices.Insert(d.rows, at, r)
	return nil
}

// last names a stage with which a point ends.
func (d *draft) last(p Point) Name {
	for _, r := range d.rows {
		if r.Point == p && r.OnSuccess == Done {
			return r.Name
		}
	}
	return Done
}

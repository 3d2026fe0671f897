package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas/registry"
)

func (d *draft) usesRegistry() bool {
	if d.lacks(registryKeys) == "" {
		return d.settings.Format.Key.Avro != nil || d.settings.Format.Value.Avro != nil
	}
	return strings.Contains(d.Properties["key.converter"]+d.Properties["value.converter"], "Avro")
}

func checkRegistries(ctx context.Context, d *draft, c *check) {
	if why := d.lacks(registryKeys); why != "" {
		c.skip("%s", why)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, reachWait)
	defer cancel()
	converters := []struct {
		name     string
		avro     *config.Avro
		failures []error
	}{{name: "key.converter", avro: d.settings.Format.Key.Avro}, {name: "value.converter", avro: d.settings.Format.Value.Avro}}
	var probes sync.WaitGroup
	for i, converter := range converters {
		if converter.avro != nil {
			probes.Go(func() { converters[i].failures = registry.Probe(ctx, &converter.avro.Registry) })
		}
	}
	probes.Wait()
	for _, converter := range converters {
		for _, err := range converter.failures {
			if err != nil {
				c.find(registryFinding(converter.name, &converter.avro.Registry, err, slices.Contains(converter.failures, nil)))
			}
		}
		if converter.avro != nil && !converter.avro.Registry.Registers {
			c.skip("whether the schemas are registered, as they have to be without auto-registration")
		}
	}
}

// registryFinding is told whether another of the converter's URLs works, since only an outage makes it try the next.
func registryFinding(converter string, settings *config.Registry, err error, hasOther bool) Finding {
	urlKey, loginKey := converter+".schema.registry.url", converter+".basic.auth.user.info"
	switch {
	case settings.Apicurio:
		urlKey, loginKey = converter+".apicurio.registry.url", ""
	case settings.User == "":
		loginKey = ""
	}
	switch {
	case errors.Is(err, registry.ErrCredentials):
		return fromError(RegistryLogin, loginKey, err)
	case !errors.Is(err, registry.ErrUnavailable):
		return fromError(RegistryURL, urlKey, err)
	}
	finding := fromError(RegistryUnreachable, urlKey, err)
	if hasOther {
		finding.Level = Warning
	}
	return finding
}

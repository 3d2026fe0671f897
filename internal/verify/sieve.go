package verify

// sieve is a Bloom filter of identities. The nil sieve lets all pass.
type sieve []uint64

// sieveWords lets 5 in 100 others pass with five million keys, which costs only some disk.
const sieveWords = 1 << 19

func (s sieve) add(id identity) {
	for _, bit := range probes(id) {
		s[bit/64] |= 1 << (bit % 64)
	}
}

func (s sieve) passes(id identity) bool {
	if s == nil {
		return true
	}
	for _, bit := range probes(id) {
		if s[bit/64]&(1<<(bit%64)) == 0 {
			return false
		}
	}
	return true
}

func probes(id identity) [3]uint64 {
	const bits = sieveWords * 64
	return [3]uint64{id[0] >> 32 % bits, id[1] % bits, id[1] >> 32 % bits}
}

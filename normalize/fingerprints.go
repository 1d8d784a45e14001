package normalize

// fingerprints holds, for each stock comment of the Orchestrarium packs that is
// not a plain "allowed: a | b", the first eight bytes of the SHA-256 of its
// text without the "# ". Hashes let us know their words without carrying them.
var fingerprints = []uint64{
	0x006de57b208beec3, 0x015e2b2e592945b3, 0x09f4c5343c076053, 0x0cd08e12bd44d5c6, 0x10071938d6a2df2e,
	0x1070eedb52c93df2, 0x123c7aeeee25625a, 0x18b06ad3a6c0ae4e, 0x18f543d293e14f98, 0x1b6e7d3f353338dd,
	0x2569c10f94901f96, 0x276b44880c0c260a, 0x2948e48cd07ac686, 0x2cbbaffb412b671c, 0x2d7f79a21ce2e811,
	0x346c716a0112e395, 0x3664a2fbf2c6eb04, 0x43c40b880f77ed17, 0x440d3ff1d3ab3eba, 0x4d43ecf65f126738,
	0x4d9fefebde4e76d4, 0x522a5f7b38b62fa7, 0x584457d0be3a88f5, 0x5e6f5ad26c152761, 0x5ec6772903b62f61,
	0x5ff0cdf302abf4a2, 0x628797a32e515c57, 0x63d4e6e373558712, 0x6a65846f8ab9d69b, 0x7138930d6fce9d4f,
	0x729a1e3a3ab0e0c4, 0x810be2bed39593b8, 0x8311f0e5d2f05d63, 0x846a472d68f53300, 0x8f7e2563e817c270,
	0x91f396486ee6aa27, 0x943f68ed81ab80ff, 0x9c9457f193c46df4, 0xa2097aa6dcb17711, 0xade22227f998de79,
	0xb97f3c47933bc140, 0xba6bc48ae51a4323, 0xbf3f12e49b448986, 0xbfa4265a7196fe0b, 0xc8370304d185dc19,
	0xcc64c137e70ea08a, 0xd050fc6e4c026487, 0xd5d2a6ccdf3a3d12, 0xd5e0fc9e82c7bd74, 0xd6aebe53bc7b8cb6,
	0xd81710aefad2301b, 0xd82c2091488955e0, 0xd9368f7722dbc3e0, 0xeb25c5a14b444d67, 0xefe95869a1f5d0a5,
	0xf08ad11f849aed47, 0xf151c52d855bfeec, 0xf365c42d5644e39c, 0xf792db686af96ba7, 0xf88ed83a158a85cb,
	0xf9e3472e8b62c76b, 0xfa46ce01f06042d4, 0xfc4b03e71ae83a31,
}

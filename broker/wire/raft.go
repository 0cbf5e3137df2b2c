package wire

// RaftMagic opens a connection between two voters, which shares its port with
// Kafka requests. Read as a size it is negative, so no request starts with it.
const RaftMagic = "\xffRFT"

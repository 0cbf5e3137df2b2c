package glassbroker

import _ "embed" // for the two files below

// MavenJars is the script that fetches jars, for an installed glass that needs ZooKeeper.
//
//go:embed scripts/maven-jars.sh
var MavenJars string

// ZooKeeperProperties is what ZooKeeper starts with when it is given no file.
//
//go:embed config/zookeeper.properties
var ZooKeeperProperties string

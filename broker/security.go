package broker

import (
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
)

// loadSecurity reads the key stores, the passwords, and the users that a new cluster begins with.
func (n *Node) loadSecurity() (err error) {
	n.security, err = security.Load(n.config)
	if err != nil {
		return err
	}
	users, err := security.ReadFirstUsers(n.config.LogDir)
	n.config.SetFirstUsers(users)
	return err
}

// accessImage returns where some listeners find their users and their ACLs. That gives nil while they are not known.
func (n *Node) accessImage(controllers bool) func() *metadata.Image {
	if controllers {
		return n.controller.Image // a voter that is not active may be far behind
	}
	return func() *metadata.Image {
		image := n.membership.Image()
		if image.Version > 0 {
			return image
		}
		// Only on ZooKeeper is a broker's port open so early, since it may be the controller's.
		return n.controller.Image()
	}
}

// Dialer connects to the inter-broker listener as this node, with its certificate or its password.
func (n *Node) Dialer() security.Dialer { return n.security.ToBrokers }

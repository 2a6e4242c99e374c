package pki

// A Code is OpenSSL's number for what is wrong with a certificate. The class library makes status flags of them.
type Code int

const (
	NoProblem             Code = 0
	RevocationUnknown     Code = 3
	badSignature          Code = 7
	badCRLSignature       Code = 8
	notYetValid           Code = 9
	expired               Code = 10
	crlNotYetValid        Code = 11
	crlExpired            Code = 12
	badNotBefore          Code = 13
	badNotAfter           Code = 14
	badLastUpdate         Code = 15
	badNextUpdate         Code = 16
	selfSignedLeaf        Code = 18
	untrustedRoot         Code = 19
	noIssuer              Code = 20
	unverifiableLeaf      Code = 21
	chainTooLong          Code = 22
	Revoked               Code = 23
	pathTooLong           Code = 25
	cannotSignCertificate Code = 32
	unknownCritical       Code = 34
	cannotSignCRL         Code = 35
	unknownCriticalInCRL  Code = 36
	nameNotPermitted      Code = 47
	nameExcluded          Code = 48
	boundedSubtree        Code = 49
	unknownConstraint     Code = 51
	badNameSyntax         Code = 53
	notAnAuthority        Code = 79
)

// The texts are OpenSSL's, since programs see them as StatusInformation.
var codeTexts = [...]string{
	NoProblem:             "ok",
	RevocationUnknown:     "unable to get certificate CRL",
	badSignature:          "certificate signature failure",
	badCRLSignature:       "CRL signature failure",
	notYetValid:           "certificate is not yet valid",
	expired:               "certificate has expired",
	crlNotYetValid:        "CRL is not yet valid",
	crlExpired:            "CRL has expired",
	badNotBefore:          "format error in certificate's notBefore field",
	badNotAfter:           "format error in certificate's notAfter field",
	badLastUpdate:         "format error in CRL's lastUpdate field",
	badNextUpdate:         "format error in CRL's nextUpdate field",
	selfSignedLeaf:        "self-signed certificate",
	untrustedRoot:         "self-signed certificate in certificate chain",
	noIssuer:              "unable to get local issuer certificate",
	unverifiableLeaf:      "unable to verify the first certificate",
	chainTooLong:          "certificate chain too long",
	Revoked:               "certificate revoked",
	pathTooLong:           "path length constraint exceeded",
	cannotSignCertificate: "key usage does not include certificate signing",
	unknownCritical:       "unhandled critical extension",
	cannotSignCRL:         "key usage does not include CRL signing",
	unknownCriticalInCRL:  "unhandled critical CRL extension",
	nameNotPermitted:      "permitted subtree violation",
	nameExcluded:          "excluded subtree violation",
	boundedSubtree:        "name constraints minimum and maximum not supported",
	unknownConstraint:     "unsupported name constraint type",
	badNameSyntax:         "unsupported or invalid name syntax",
	notAnAuthority:        "invalid CA certificate",
}

func (c Code) String() string {
	if c < 0 || int(c) >= len(codeTexts) {
		return "unknown certificate verification error"
	}
	return codeTexts[c]
}

// A Problem is a Code at a place in a chain, whose leaf has depth 0.
type Problem struct {
	Code  Code
	Depth int
}

struct format {
	int digits, bias;
};

// ulps is infinite for a wrong sign, and for a missed zero, infinity or NaN.
struct verdict {
	double want, ulps;
};

// Returns -1 for an unknown name.
int find_function(const char *name);

struct verdict judge(int function, struct format f, double x, double y, double got);

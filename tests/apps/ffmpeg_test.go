package apps

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
)

// filter is an OpenCL filter, the software filter that it should match, and how
// closely, as the least PSNR in decibels. Most pairs treat edges or rounding
// differently, so the finite bounds lie just under what gocl reaches: they catch a
// change, and prove little. Those for deshake and tonemap only ask for a picture.
type filter struct {
	format, opencl, software string
	psnr                     float64
}

func ffmpeg() application {
	exact := math.Inf(1)
	const sharpen = "0 -1 0 -1 5 -1 0 -1 0"
	filters := []filter{
		{"yuv420p", "transpose_opencl=1", "transpose=1", exact},
		{"yuv420p", "sobel_opencl", "sobel", 31},
		{"yuv420p", "unsharp_opencl", "unsharp", 49},
		{"yuv420p", "avgblur_opencl=3", "avgblur=3", 46},
		{"yuv420p", "boxblur_opencl=2:1", "boxblur=2:1", 53},
		{"yuv420p", "convolution_opencl=" + sharpen, "convolution=" + sharpen, exact},
		{"yuv420p", "dilation_opencl", "dilation", exact},
		{"yuv420p", "erosion_opencl", "erosion", exact},
		{"yuv420p", "prewitt_opencl", "prewitt", 32},
		{"yuv420p", "roberts_opencl", "roberts", 43},
		{"yuv420p", "nlmeans_opencl=s=4:p=3:r=5", "nlmeans=s=4:p=3:r=5", 41},
		{"yuv420p", "pad_opencl=400:300:20:20:red", "pad=400:300:20:20:red", 28},
		{"yuv420p", "deshake_opencl", "null", 12},
		{"rgba", "colorkey_opencl=red:0.3:0.2", "colorkey=red:0.3:0.2", 26},
		{"yuv420p", "program_opencl=source=filters.cl:kernel=mirror", "hflip", exact},
		{"yuv420p", "split[c][d];[c][d]overlay_opencl=32:16", "split[e][f];[e][f]overlay=32:16", exact},
		{"yuv444p", "split[c][d];[d]transpose_opencl=1,transpose_opencl=1[g];[c][g]xfade_opencl=wipeleft:duration=0.2",
			"split[e][f];[f]hflip,vflip[h];[e][h]xfade=wipeleft:duration=0.2", exact},
		{"yuv444p", "null[c];" + coordinates("W-1-X") + ",hwupload[d];" + coordinates("Y") + ",hwupload[e];[c][d][e]remap_opencl=near", "hflip", 41},
		{"yuv420p", "nullsink;openclsrc=source=filters.cl:kernel=grey:size=320x240:format=yuv420p,trim=end_frame=5", "geq=51:51:51", exact},
		{"p010", "setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc,tonemap_opencl=format=p010:t=bt709", "null", 12},
	}
	compare := func(filters []filter) func(*session) {
		return func(s *session) {
			for _, f := range filters {
				f.compare(s)
			}
		}
	}
	return application{
		name: "ffmpeg", needs: map[string]string{"ffmpeg": "ffmpeg"},
		prepare: func(s *session) { s.run("", "cp", s.testdata("filters.cl"), ".") },
		usual:   compare(filters[:4]), wide: compare(filters[4:]),
	}
}

// coordinates is a source of maps for remap_opencl.
func coordinates(expression string) string {
	return "nullsrc=s=320x240:d=0.2,format=gray16,geq=" + expression
}

func (f filter) compare(s *session) {
	graph := fmt.Sprintf("format=%s,split[a][b];[a]hwupload,%s,hwdownload,format=%[1]s[x];[b]%[3]s[y];[x][y]psnr", f.format, f.opencl, f.software)
	const pattern = `PSNR .*average:(\S+)`
	out := s.run(pattern, "ffmpeg", "-hide_banner", "-nostdin", "-init_hw_device", "opencl=o:0.0", "-filter_hw_device", "o",
		"-f", "lavfi", "-i", "testsrc2=s=320x240:d=0.2", "-filter_complex", graph, "-f", "null", "-")
	if match := regexp.MustCompile(pattern).FindStringSubmatch(out); match != nil {
		if psnr, _ := strconv.ParseFloat(match[1], 64); !(psnr >= f.psnr) {
			s.failf("%s is %s dB from %s, not %v", f.opencl, match[1], f.software, f.psnr)
		}
	}
}
